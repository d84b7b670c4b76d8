"""Imports a user's model, and then runs the import on the model's real weights to check it."""

from __future__ import annotations

import importlib
import types
from typing import Any

import numpy as np

from . import channel, libs, observer, real_models
from .model_nodes import Listing

_last: list[Listing] = []


def answer(memory: channel.SharedMemory, request: dict[str, Any]) -> dict[str, Any]:
    memory.counters[channel.CURRENT_CALL] = real_models.TRUSTED
    if "definitions" in request:
        return _check(memory, request, _last[0])
    framework, *file = request["import_model"]
    try:
        _last[:] = [
            importlib.import_module(f".libs.{framework}.importer", __package__).listing_of(*file)
        ]
    except Exception as error:
        raise real_models.innermost(error) from None
    return {
        "nodes": _last[0].nodes,
        "outputs": [*_last[0].results],
        "was_narrow": _last[0].was_narrow,
        "can_run": _last[0].can_run,
    }


def _check(
    memory: channel.SharedMemory, request: dict[str, Any], listing: Listing
) -> dict[str, Any]:
    """Each of the "leaves" is a node, or else the shape of zeros that the engine has added."""
    adapter = libs.named(request["runs_in"] + " models")
    scope = observer.call_scope(adapter, request["setup"], request["definitions"])
    values = [
        np.asarray(listing.arrays[leaf] if isinstance(leaf, int) else np.zeros(leaf), "float32")
        for leaf in request["leaves"]
    ]
    kinds = ["Buffer"] * len(values)
    outputs = scope["runner"](scope["call"], values, kinds, request["mode"], "cpu")(values)[0]
    reader = types.SimpleNamespace(array=lambda array: ("float32", array))
    real_models.report_pairs(
        memory, reader, dict(zip(request["outputs"], outputs)), listing.results
    )
    return {}
