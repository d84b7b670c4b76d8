"""Encodes the tensors of a user's examples with their very elements, as far as a reply has room."""

from __future__ import annotations

import math
from typing import Any

from . import libs

MOST_OF_A_TENSOR = 2**20
MOST_IN_ALL = 2**21


class GivenElements:
    def __init__(self, adapter: libs.Adapter | None = None) -> None:
        """Without an adapter, each value is read by that of its own library."""
        self._adapter = adapter
        self._room = MOST_IN_ALL

    def encode(self, value: Any) -> Any:
        adapter = self._adapter or libs.reader_of(value)
        encoded = adapter.encode(value)
        if isinstance(value, (list, tuple)) and isinstance(encoded, list):
            return [self.encode(item) for item in value[: len(encoded)]]
        recipe = encoded.get("tensor") if isinstance(encoded, dict) else None
        if recipe and "form" not in recipe and 0 < math.prod(recipe["shape"]) <= MOST_OF_A_TENSOR:
            recipe.update(self._elements_of(value, adapter))
        return encoded

    def _elements_of(self, tensor: Any, adapter: libs.Adapter) -> dict[str, Any]:
        memory, strides, offset = adapter.memory_of(tensor)
        if memory is None or memory.size > min(self._room, 2 * MOST_OF_A_TENSOR):
            return {}
        parts = memory.astype(complex).view(float) if memory.dtype.kind == "c" else memory
        self._room -= parts.size
        numbers = parts.astype(float).tolist()
        if not math.isfinite(sum(numbers)):
            numbers = [adapter.encode(number) for number in numbers]
        return {"elements": numbers, **({"strides": strides, "offset": offset} if strides else {})}
