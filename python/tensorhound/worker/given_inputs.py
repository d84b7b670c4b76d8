"""The file that --inputs names."""

from __future__ import annotations

from typing import Any

import numpy


def given_in(path: str, names: list[str]) -> Any:
    """Arrays by name, or the one array of an .npy file."""
    advice = f"write it with numpy.savez, with an array for each of {names}"
    try:
        held = numpy.load(path)
        arrays = held if isinstance(held, numpy.ndarray) else dict(held)
    except Exception:
        raise ValueError(f"--inputs is no .npz or .npy file of numbers; {advice}") from None
    if not isinstance(arrays, dict) and len(names) != 1:
        raise ValueError(f"--inputs holds one array, and the model takes {len(names)}; {advice}")
    if isinstance(arrays, dict) and set(arrays) != set(names):
        raise ValueError(f"--inputs holds {list(arrays)}, and the model takes {names}")
    return arrays
