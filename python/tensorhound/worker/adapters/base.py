"""What the worker needs from each tensor library."""

from __future__ import annotations

import abc
import math
from typing import Any, List, Optional

from ..parameters import Overload

# The storage's length, the strides and the offset, all in elements; None for a contiguous tensor.
View = Optional[List[Any]]


class Adapter(abc.ABC):
    @abc.abstractmethod
    def facts(self) -> dict[str, Any]:
        """The fields of Library in src/call/library.h."""

    @abc.abstractmethod
    def dtype(self, name: str) -> Any:
        """The library's own object for one of the engine's dtype names."""

    @abc.abstractmethod
    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        """A tensor that owns a copy of these `size` bytes, since borrowed memory behaves apart."""

    def overloads(self, target: Any) -> list[Overload]:
        """Overloads from the library's own registry, where it knows more than Python does."""
        return []

    def wait_for(self, result: Any) -> None:  # noqa: B027
        """Finish work that the library defers, so that a failure is pinned on its own call."""

    def settings(self) -> object:
        """Global state that a call is not supposed to change."""
        return None

    def encode(self, value: Any) -> Any:
        """A default value in the JSON form of calls; {} where it has none."""
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, (list, tuple)):
            return [self.encode(item) for item in value]
        return {}
