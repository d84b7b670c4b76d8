"""Starts ONNX Runtime on one device, and on no other."""

import importlib
import json
import os
import tempfile
from typing import Any


def runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    return importlib.import_module("onnxruntime")


def options_at(level: str) -> Any:
    options = runtime().SessionOptions()
    name = "ORT_DISABLE_ALL" if level == "unoptimized" else "ORT_ENABLE_" + level.upper()
    options.graph_optimization_level = getattr(runtime().GraphOptimizationLevel, name)
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return options


def session_on(device: str, model: Any, options: Any, **settings: Any) -> Any:
    available = runtime().get_available_providers()
    names = (device.lower(), device.lower() + "executionprovider")
    providers = [each for each in available if each.lower() in names]
    assert providers, f"the providers are {available}"
    if providers[0] == "CPUExecutionProvider":
        return runtime().InferenceSession(model, options, providers, **settings)
    folder = tempfile.TemporaryDirectory()
    options.enable_profiling, options.profile_file_prefix = True, folder.name + "/profile"
    exact = [{"use_tf32": "0"} if providers[0] == "CUDAExecutionProvider" else {}]
    # A provider that cannot start, or that fails in a run, is replaced by the CPU without an error.
    session = runtime().InferenceSession(model, options, providers, exact, **settings)
    session.disable_fallback()
    assert session.get_providers()[0] == providers[0], f"{providers[0]} did not start"
    return placed_on(providers[0], session, folder)


def placed_on(provider: str, session: Any, folder: Any) -> Any:
    """The CPU takes each node that a provider lacks. The first run shows whether that was all."""
    used: Any = set()

    class Session:
        def run(self, *arguments: Any) -> Any:
            results = session.run(*arguments)
            if not used:
                with folder, open(session.end_profiling(), encoding="utf-8") as profile:
                    nodes = [event.get("args", {}) for event in json.load(profile)]
                work = [x for x in nodes if not x.get("op_name", "").startswith("Memcpy")]
                used.update([None], (node.get("provider") for node in work))
            if provider not in used:
                raise NotImplementedError(f"no node was placed on {provider}")
            return results

        def __getattr__(self, name: str) -> Any:
            return getattr(session, name)

    return Session()
