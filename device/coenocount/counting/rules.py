"""Boundary rules: which square an object belongs to.

Each rule stands one point in for the object. Squares are half open, so that point lies in exactly
one of them, and the count is unbiased whatever the object's size.
"""

from collections.abc import Sequence

from coenocount.vision.geometry import Box

Point = tuple[float, float]

RULES = ("centroid", "top-left", "top-right", "bottom-left", "bottom-right")


def counting_point(rule: str, centre_um: Point, outline_um: Sequence[Point]) -> Point:
    """A two-side rule names the sides that are counted, as the first photo shows them.

    Under `top-left`, an object on the top or left line is in and one on the bottom or right line
    is out. That is to count the bottom right corner of its bounding box.
    """
    if rule == "centroid" or not outline_um:
        return centre_um
    xs, ys = zip(*outline_um, strict=True)
    return (max(xs) if "left" in rule else min(xs), max(ys) if "top" in rule else min(ys))


def square_at(point_um: Point, boxes_um: Sequence[Box]) -> int | None:
    x, y = point_um
    for index, (left, top, right, bottom) in enumerate(boxes_um):
        if left <= x < right and top <= y < bottom:
            return index
    return None
