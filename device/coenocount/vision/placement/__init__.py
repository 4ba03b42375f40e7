"""Put the photos of one load on one chamber frame, so that each object is counted once."""

from coenocount.vision.placement.layout import Layout, Placed, Square
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.stitch import MAX_PHOTOS, check_photo_count, place

__all__ = ["MAX_PHOTOS", "Layout", "Placed", "Pose", "Square", "check_photo_count", "place"]
