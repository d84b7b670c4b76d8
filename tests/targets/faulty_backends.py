"""Back ends for torch.compile. Nearly all have a planted miscompilation."""

import tempfile
import time
from pathlib import Path

import torch
from functorch.compile import make_boxed_func
from torch._dynamo.backends.common import aot_autograd


def honest(graph, example_inputs):
    return graph.forward


def without(graph, target):
    for node in list(graph.graph.nodes):
        if node.target is target:
            node.replace_all_uses_with(node.args[0])
            graph.graph.erase_node(node)
    graph.recompile()
    return graph.forward


def has(graph, target):
    return any(node.target is target for node in graph.graph.nodes)


@torch._dynamo.register_backend
def drops_clones(graph, example_inputs):
    """Its values are right, but its result lies in the memory of its input."""
    return without(graph, torch.clone)


def keeps_scalars(graph, example_inputs):
    """It goes on using the Python numbers that it was compiled with."""
    first = {}

    def run(*inputs):
        for index, value in enumerate(inputs):
            if isinstance(value, torch.Tensor) and value.dim() == 0:  # as Dynamo passes a float
                first.setdefault(index, value.clone())
        return graph.forward(*[first.get(index, value) for index, value in enumerate(inputs)])

    return run


# Its backward pass loses a minus sign.
drops_negations = aot_autograd(
    fw_compiler=lambda graph, _: make_boxed_func(graph.forward),
    bw_compiler=lambda graph, _: make_boxed_func(without(graph, torch.ops.aten.neg.default)),
)
torch._dynamo.register_backend(drops_negations, "drops_negations")


def adds_to_none(graph, example_inputs):
    """Python's message for this mistake says "unsupported"."""
    if has(graph, torch.tanh):
        return None + 1
    return graph.forward


def lacks_training(graph, example_inputs):
    if any(getattr(x, "requires_grad", False) for x in example_inputs):
        raise NotImplementedError("only for inference")
    return graph.forward


def is_first_time(event):
    marker = Path(tempfile.gettempdir(), event)
    is_new = not marker.exists()
    marker.touch()
    return is_new


def breaks_down(graph, example_inputs):
    """It hangs on its first program with tanh, and asks for a terabyte on the second."""
    if has(graph, torch.tanh) and is_first_time("hang"):
        time.sleep(3600)
    if has(graph, torch.tanh) and is_first_time("terabyte"):
        bytearray(1 << 40)
    return graph.forward


def _with_other_qr(change):
    def other_qr(*arguments, **options):
        return torch.return_types.linalg_qr(change(*torch.linalg.qr(*arguments, **options)))

    def backend(graph, example_inputs):
        for node in graph.graph.nodes:
            if node.target is torch.linalg.qr:
                node.target = other_qr
        graph.recompile()
        return graph.forward

    return backend


# The first gives factors that are just as right.
turns_factors = _with_other_qr(lambda q, r: (-q, -r))
scales_factors = _with_other_qr(lambda q, r: (2 * q, 2 * r))
