"""The frameworks that whole models run in. Their results come back as NumPy arrays."""

from __future__ import annotations

import importlib
import json
import os
from typing import Any

from .. import converters, manifests
from ..ways import shared_ways
from .numpy.adapter import NumpyAdapter


class ModelAdapter(NumpyAdapter):
    def __init__(self, framework: str) -> None:
        self._framework = framework
        self._manifest = manifests.built_in()[framework]
        self._folder = os.path.join(manifests.FOLDER, framework)
        files = self._manifest.get("model_ways", ["model_ways.py"])
        own_ways = [os.path.join(self._folder, file) for file in files]
        shared = shared_ways("common", "arrays", "models")
        self.way_files = (*shared, *own_ways, *converters.ways_for(framework))

    def try_device(self, device: str) -> None:
        importlib.import_module(f".{self._framework}.model_ways", __package__).try_device(device)

    def facts(self) -> dict[str, Any]:
        facts, package = super().facts(), self._manifest["packages"][0]
        with open(os.path.join(self._folder, "layers.json"), encoding="utf-8") as file:
            facts["dialect"]["layers"] = json.load(file)
        imports = [facts["dialect"]["import_line"], *self._manifest.get("model_imports", ())]
        facts["dialect"]["import_line"] = "\n".join(imports)
        version = importlib.import_module(package).__version__
        facts["memory_markers"] += self._manifest.get("memory_markers", ())
        return {**facts, "name": package, "version": str(version)}
