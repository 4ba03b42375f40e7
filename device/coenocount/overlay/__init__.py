"""The stitched load with its squares, classes and rejects marked, as a picture file."""

from coenocount.overlay.file import check_overlay_path, save_overlay
from coenocount.overlay.page import draw_overlay

__all__ = ["check_overlay_path", "draw_overlay", "save_overlay"]
