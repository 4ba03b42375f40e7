"""Names for array types. Points are rows of x, y; pixel centres lie on whole numbers."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs lose the element type, so these names document it and mypy checks only "array".
Grey = NDArray[Any]  # uint8, (height, width)
Colour = NDArray[Any]  # uint8, (height, width, 3), blue first
Mask = NDArray[Any]  # bool or 0/1
Floats = NDArray[Any]
Ints = NDArray[Any]
Points = NDArray[Any]  # float, (n, 2)
