# Found by tensorhound in torch.nn.functional.instance_norm (torch 2.16.0+cu132): has a wrong second derivative: it raises RuntimeError: Expected a proper Tensor but got None (or an undefined Tensor in C++) for argument #1 'other'. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import torch.nn.functional

def loss(call, variety):
    """A weighted sum of the results that have a gradient."""

    def weighted(y):
        y = torch.view_as_real(y.clone()) if y.is_complex() else y
        weights = (variety * 3 * torch.arange(y.numel()) + 3) % 7 * 2 - 5  # every dtype holds these
        return (y.reshape(-1) * weights.to(y.device, y.dtype)).sum()

    def run(*inputs):
        return sum(weighted(y) for y in leaves(call(*inputs)) if is_tensor(y) and y.requires_grad)

    return run
def leaves(result):
    """What a container, a dataclass or an iterator holds."""
    kind = type(result)
    if hasattr(kind, "__dataclass_fields__") or kind.__name__ == "SimpleNamespace":
        names = getattr(kind, "__dataclass_fields__", None) or getattr(result, "__dict__", ())
        items = [getattr(result, name, None) for name in names]
    elif hasattr(kind, "keys") and hasattr(kind, "items"):
        items = [item for _, item in result.items()]
    elif hasattr(kind, "__next__") or kind.__name__ == "deque":
        items = [item for _, item in zip(range(64), result)]
    elif isinstance(result, (list, tuple)):
        items = list(result)
    else:
        return [result]
    return [leaf for item in items for leaf in leaves(item)]
def is_tensor(value):
    return isinstance(value, torch.Tensor)
def gradient(loss):
    def run(*inputs):
        xs = tracked(inputs)
        reals = [x for x in xs if is_real(x)]
        is_nested = any(x.requires_grad for x in inputs)
        total = loss(*xs)
        assert is_tensor(total), "no result has a gradient"
        return torch.autograd.grad(total, reals, create_graph=is_nested, allow_unused=True)

    return run
def tracked(inputs):
    return [x if x.requires_grad else x.detach().requires_grad_(is_real(x)) for x in inputs]
def is_real(x):
    return x.is_floating_point()
def call(input, running_mean, running_var, bias):
    return torch.nn.functional.instance_norm(input, running_mean=running_mean, running_var=running_var, bias=bias, use_input_stats=False)

input = torch.tensor([[1.0]], dtype=torch.float64)
running_mean = torch.tensor(1, dtype=torch.int64)
running_var = torch.tensor(1, dtype=torch.int64)
bias = torch.tensor(1.0, dtype=torch.float64)
try:
    gradient(loss(gradient(loss(call, 1)), 1))(input, running_mean, running_var, bias)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
