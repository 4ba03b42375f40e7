"""Keep the numerical libraries to one thread.

The arrays of a count are too small to share out: idle workers spin, which adds CPU time and heat
and saves no waiting. `batch` uses the cores by counting several loads at once.
"""

from functools import cache

import cv2
from threadpoolctl import threadpool_limits


@cache
def use_one_thread() -> None:
    """For the rest of this process, since neither library has a setting for one caller alone."""
    cv2.setNumThreads(1)
    threadpool_limits(1, user_api="blas")
