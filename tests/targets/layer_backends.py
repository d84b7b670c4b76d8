"""Back ends of torch.compile that each get one kind of layer wrong, unless FAULTS_FIXED is set."""

import os

import torch
import torch.nn.functional as F


def shape_of(node):
    return tuple(node.meta["example_value"].shape)


def planting(is_at_fault, change):
    def backend(module, example_inputs):
        for node in list(module.graph.nodes) if not os.environ.get("FAULTS_FIXED") else ():
            if node.op == "call_function" and is_at_fault(node):
                with module.graph.inserting_after(node):
                    wrong = module.graph.call_function(change, (node,))
                node.replace_all_uses_with(wrong, lambda user, wrong=wrong: user is not wrong)
        module.recompile()
        return module.forward

    return backend


def of_width(function, width):
    return lambda node: node.target is function and shape_of(node)[-1] == width


def with_last_zeroed(y):
    return y * (torch.arange(y.numel()) < y.numel() - 1).view(y.shape)


def is_gelu_after_linear(node):
    return of_width(F.gelu, 28)(node) and node.args[0].target is F.linear


def is_in_second_down(node):
    paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
    return node.target is F.linear and any("1" in path and "down" in path for path in paths)


def refusing(module, example_inputs):
    assert all(node.target is not F.gelu for node in module.graph.nodes), "lost a buffer"
    return module.forward


# The normalisation after this layer takes the scale out again, so the model's outputs are right.
scale = planting(of_width(F.linear, 5), lambda y: y * 1.01)
backward = planting(of_width(F.gelu, 20), lambda y: y + 0.05 * (y - y.detach()))
last_element = planting(of_width(F.layer_norm, 5), with_last_zeroed)
half_precision = planting(of_width(F.linear, 12), lambda y: y.half().float())
fusion = planting(is_gelu_after_linear, lambda y: y * 1.1)
other_sizes = planting(of_width(F.gelu, 12), lambda y: y * (1.1 if len(y) > 2 else 1))
by_name = planting(is_in_second_down, lambda y: y * 1.01)


def drops_writes(module, example_inputs):
    """It takes a write for dead code if nothing in the graph reads it."""
    for node in list(module.graph.nodes) if not os.environ.get("FAULTS_FIXED") else ():
        if node.target == "copy_" and not node.users:
            module.graph.erase_node(node)
    module.recompile()
    return module.forward


def stale(module, example_inputs):
    """It gives the first result again for inputs of the same shapes."""
    seen = {}

    def run(*inputs):
        key = tuple(getattr(x, "shape", x) for x in inputs)
        if key not in seen or os.environ.get("FAULTS_FIXED"):
            seen[key] = module(*inputs)
        return seen[key]

    return run


def frozen_statistics(module, example_inputs):
    """In training, batch normalisation gives the right result, and does not learn."""
    for node in module.graph.nodes if not os.environ.get("FAULTS_FIXED") else ():
        if node.target is F.batch_norm and node.args[5]:
            node.update_arg(6, 0.0)
    module.recompile()
    return module.forward


unscaled_dropout = planting(
    lambda node: node.target is F.dropout and node.args[2], lambda y: y * 0.7
)


def two_faults(module, example_inputs):
    """A wrong gradient, and a stale result."""
    planting(of_width(torch.tanh, 8), lambda y: y + 0.05 * (y - y.detach()))(module, example_inputs)
    return module.forward if torch.is_grad_enabled() else stale(module, example_inputs)
