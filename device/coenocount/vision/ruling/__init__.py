"""Finding the central area of an improved Neubauer ruling in one photo."""

from coenocount.vision.ruling.search import find_ruling

__all__ = ["find_ruling"]
