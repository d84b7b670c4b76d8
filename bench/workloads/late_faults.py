"""Functions of which one more starts to crash every four minutes, from when this file was touched.

A long hunt in them has new findings to lose at any moment, and leaves the processor nearly idle.
"""

import os
import time
from typing import Callable

_START = os.path.getmtime(__file__)


def _breaking_after(minutes: int) -> Callable[[int], int]:
    def step(n: int) -> int:
        time.sleep(0.05)
        if n == 3 and time.time() > _START + 60 * minutes:
            os.abort()
        return n

    step.__name__ = step.__qualname__ = f"step_{minutes}"
    return step


globals().update({f"step_{minutes}": _breaking_after(minutes) for minutes in range(0, 180, 4)})
