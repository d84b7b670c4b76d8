"""The frameworks that whole models run in. Their results come back as NumPy arrays."""

from __future__ import annotations

import importlib
from typing import Any

from .numpy_adapter import NumpyAdapter

_PACKAGES = {"torch": "torch", "onnx": "onnxruntime", "mindspore": "mindspore"}


class ModelAdapter(NumpyAdapter):
    def __init__(self, framework: str) -> None:
        self._package = _PACKAGES[framework]
        self.way_files = ("common", "arrays", "model_common", framework + "_model")

    def facts(self) -> dict[str, Any]:
        version = importlib.import_module(self._package).__version__
        return {**super().facts(), "name": self._package, "version": str(version)}
