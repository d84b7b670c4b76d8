"""Ways that list the parts of Inductor which act on a program, and that turn one off.

A part is "KIND NAME", followed where it is known by " in FUNCTION (FILE)".
"""

import contextlib
import inspect
from typing import Any

import torch


def part_named(name: str, function: Any) -> str:
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    file = code and "torch/" + code.co_filename.rpartition("/torch/")[2]
    return f"{name} in {code.co_name} ({file})" if code else name


def switched_pattern(apply: Any, is_on: Any) -> Any:
    def switched(entry: Any, *arguments: Any) -> None:
        function = getattr(entry, "handler", None)
        function = function or inspect.getclosurevars(entry.extra_check).nonlocals.get("search_fn")
        name = getattr(getattr(function, "func", function), "__name__", entry.pattern.fns_repr())
        if is_on(part_named("pattern " + name, function)):
            apply(entry, *arguments)

    return switched


def switched_pass(apply: Any, is_on: Any) -> Any:
    """A pass is only noted where it changes the graph, and not where it applies patterns."""

    def switched(observer: Any, function: Any) -> Any:
        part, before = part_named("pass " + observer.passname, function), str(observer.gm.graph)
        if hasattr(getattr(function, "__self__", None), "patterns"):
            return apply(observer, function)
        if not is_on(part, False):
            return None
        result = apply(observer, function)
        is_on(part, str(observer.gm.graph) != before)
        return result

    return switched


def switched_lowering(call_function: Any, is_on: Any) -> Any:
    """Without its lowering, an operator runs as in eager mode."""
    from torch._inductor.lowering import fallback_handler, lowerings

    def switched(graph: Any, target: Any, args: Any, kwargs: Any) -> Any:
        has_fallback = hasattr(target, "_schema") and "(a" not in str(target._schema)
        if not has_fallback or is_on(part_named(f"lowering {target}", lowerings.get(target))):
            return call_function(graph, target, args, kwargs)
        return fallback_handler(target, add_to_fallback_set=False)(*args, **kwargs)

    return switched


def parts_switched(is_on: Any) -> Any:
    from unittest.mock import patch

    from torch._inductor.graph import GraphLowering
    from torch._inductor.pattern_matcher import PatternEntry
    from torch.fx.passes.graph_transform_observer import GraphTransformObserver

    hooks: Any = [(kind, "apply", switched_pattern) for kind in PatternEntry.__subclasses__()]
    hooks += [(GraphTransformObserver, f"apply_{on}_pass", switched_pass) for on in ("gm", "graph")]
    hooks += [(GraphLowering, "call_function", switched_lowering)]
    settings = {
        "vectorization": {"cpp.simdlen": 1},
        "loop fusion": {"max_fusion_size": 0},
        "buffer reuse": {"allow_buffer_reuse": False, "inplace_buffers": False},
    }
    with contextlib.ExitStack() as stack:
        # Cached code has been through all the parts, so no test of one can use the cache.
        stack.enter_context(torch._inductor.config.patch(fx_graph_cache=False))
        for owner, name, switched in hooks:
            stack.enter_context(patch.object(owner, name, switched(getattr(owner, name), is_on)))
        for part, setting in settings.items():
            stack.enter_context(torch._inductor.config.patch({} if is_on(part) else setting))
        torch._dynamo.reset()
        stack.callback(torch._dynamo.reset)
        return stack.pop_all()


def with_parts(call: Any, inputs: Any, is_on: Any) -> Any:
    with parts_switched(is_on):
        return call(*inputs)


def in_order_of_blame(used: Any) -> Any:
    """The earliest first, but of the lowerings the last, which has the others folded into it."""
    patterns, passes, lowerings = (
        [part for part in used if part.startswith(kind)] for kind in ("pat", "pass", "low")
    )
    return [*patterns, *passes, *list(used)[:3], *lowerings[::-1]]


def parts_used(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        used: Any = {}
        graphs = torch._dynamo.utils.counters["stats"]["unique_graphs"]

        def note(part: str, acts: bool = True) -> bool:
            used.update({part: None} if acts else {})
            return True

        with contextlib.suppress(Exception):
            with_parts(call, inputs, note)
        was_compiled_again = torch._dynamo.utils.counters["stats"]["unique_graphs"] > graphs + 1
        has_lowered = any(part.startswith("lowering") for part in used)
        cache = ["cache of compiled graphs"] if was_compiled_again and has_lowered else []
        return [*cache, *in_order_of_blame(used)]

    return run


def without_part(call: Any, off: str) -> Any:
    return lambda *inputs: with_parts(call, inputs, lambda part, acts=True: part != off)
