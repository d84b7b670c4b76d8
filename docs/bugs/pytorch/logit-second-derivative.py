# Found by tensorhound in torch.special.logit (torch 2.16.0+cu132): has a wrong second derivative. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.special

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
        return torch.autograd.grad(loss(*xs), reals, create_graph=is_nested, allow_unused=True)

    return run
def tracked(inputs):
    return [x if x.requires_grad else x.detach().requires_grad_(is_real(x)) for x in inputs]
def is_real(x):
    return x.is_floating_point()
def finite_differences(loss, up, down):
    def at(inputs, which, index, step):
        moved, numbers = list(inputs), elements(inputs[which])
        numbers[index] += step
        moved[which] = rebuilt(inputs[which], numbers, inputs[which].shape)
        return float(loss(*tracked(moved)))

    def slopes(inputs, which):
        places = range(len(elements(inputs[which])))
        rises = [at(inputs, which, i, up) - at(inputs, which, i, -down) for i in places]
        return rebuilt(inputs[which], [rise / (up + down) for rise in rises], inputs[which].shape)

    return lambda *inputs: [slopes(inputs, which) for which, x in enumerate(inputs) if is_real(x)]
def rebuilt(x, numbers, shape):
    return torch.tensor(numbers, dtype=x.dtype).reshape(shape).to(x.device)
def elements(x):
    return x.reshape(-1).tolist()
def call(input, **options):
    return torch.special.logit(input, eps=0.2, **options)

input = torch.tensor(1.0, dtype=torch.float64)
want = finite_differences(loss(gradient(loss(call, 1)), 1), 1e-06, 1e-06)(input)[0]
got = gradient(loss(gradient(loss(call, 1)), 1))(input)[0]
message = "WRONG RESULT. The result is nan, and should be 0. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0001, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
