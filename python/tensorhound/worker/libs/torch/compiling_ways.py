"""The call of torch.compile that single calls, programs and models share."""

import importlib
from typing import Any

import torch


def compiled_for_sure(function: Any, **settings: Any) -> Any:
    """Even with fullgraph, a variable such as TORCHDYNAMO_DISABLE leaves a function as it is."""
    if settings.get("backend", "inductor") == "inductor":
        # This only saves time. As an option of torch.compile, 2.4 and 2.5 refuse it.
        importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = True
    counters = torch._dynamo.utils.counters
    counters.clear()
    function = torch.compile(function, fullgraph=True, **settings)

    def run(*inputs: Any, **named: Any) -> Any:
        results = function(*inputs, **named)
        if not counters["stats"]["unique_graphs"]:
            raise NotImplementedError("nothing was compiled")
        return results

    return run
