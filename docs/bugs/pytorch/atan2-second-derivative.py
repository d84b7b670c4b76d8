# Found by tensorhound in torch.atan2 (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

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
def in_float64(call):
    return lambda *inputs: call(*[as_dtype(x, 64) if is_inexact(x) else x for x in inputs])
def is_inexact(x):
    return x.is_floating_point() or x.is_complex()
def as_dtype(x, bits):
    return x.to(getattr(torch, f"complex{2 * bits}" if x.is_complex() else f"float{bits}"))
def call(input, other, **options):
    return torch.atan2(input, other, **options)

input = torch.tensor(7e-12, dtype=torch.float32)
other = torch.tensor(0.0, dtype=torch.float32)
want = in_float64(gradient(loss(gradient(loss(call, 1)), 1)))(input, other)[0]
got = gradient(loss(gradient(loss(call, 1)), 1))(input, other)[0]
message = "WRONG RESULT. Result 0 is inf, and should be 2.04081634e+22. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=1.83e+18, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
