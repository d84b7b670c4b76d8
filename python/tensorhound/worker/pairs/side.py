"""What `compare` needs of a model, whatever holds it."""

from __future__ import annotations

import abc
import importlib
import os
from typing import Any, Dict, NamedTuple

Arrays = Dict[str, Any]


class Port(NamedTuple):
    """An input or an output. A size that is free is None."""

    name: str
    dtype: str
    shape: tuple[int | None, ...]

    def __str__(self) -> str:
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.name}: {self.dtype}[{sizes}]"


class Place(NamedTuple):
    """Of a value between the layers."""

    where: str
    layer: str
    names: tuple[str, ...] = ()  # by which another model may know it too
    reads: tuple[str, ...] = ()  # the keys of the values that it is made from, where known


class Side(abc.ABC):
    library: str
    inputs: list[Port]
    is_narrow: bool  # it has quantised weights, or ones of 16 bits
    places: dict[str, Place]  # by key, at the latest after `values`

    @abc.abstractmethod
    def example(self) -> tuple[list[Any], list[str]]:
        """Inputs that it takes, and the lines of a script that set `arrays` to them."""

    @abc.abstractmethod
    def outputs(self, arrays: list[Any], seed: int = 0, epsilon: float = 0) -> Arrays:
        """As it would be shipped, unless each result on the way is to move by `epsilon`."""

    @abc.abstractmethod
    def values(
        self, arrays: list[Any], forced: Arrays, seed: int = 0, epsilon: float = 0
    ) -> Arrays:
        """In the order in which they are computed. Later ones read `forced` in place of them."""

    @abc.abstractmethod
    def script(self) -> list[str]:
        """Given `path` and `arrays`, these lines set `results`."""


def side_in(path: str, factory: str) -> Side:
    kind = {".onnx": "onnx_side", ".xml": "openvino_side"}.get(os.path.splitext(path)[1])
    side: Side = importlib.import_module(f".{kind or 'torch_side'}", __package__).create(
        path, factory
    )
    return side
