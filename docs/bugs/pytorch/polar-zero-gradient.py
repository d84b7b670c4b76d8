# Found by tensorhound in torch.polar (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch


def call(abs, angle, **options):
    return torch.polar(abs, angle, **options)


def inputs():
    abs = torch.tensor(0.0, dtype=torch.float64)
    angle = torch.tensor(1.0, dtype=torch.float64)
    return [abs, angle]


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


def describe(value):
    """Its type, shape and numbers; a complex number counts as two."""
    if is_tensor(value):
        return describe_tensor(value)
    if isinstance(value, (bool, int, float)):
        return "Python " + type(value).__name__, [], [float(value)]
    return "", [], None


def describe_tensor(x):
    dtype, shape = str(x.dtype)[6:], list(x.shape)
    is_fake = x.device.type == "meta" or hasattr(x, "fake_mode")
    if is_fake or x.layout != torch.strided:
        return dtype, shape, None
    x = (x.dequantize() if x.is_quantized else x).detach().cpu().reshape(-1)
    x = x if len(x) <= 2**18 else torch.cat(sampled_parts(x))
    if dtype.endswith("int64"):
        return dtype, shape, x.tolist()
    x = torch.view_as_real(x.to(torch.cdouble, copy=True)) if x.is_complex() else x.double()
    return dtype, shape, x.reshape(-1).tolist()


def sampled_parts(flat):
    """All the elements, or of very many an even sample and the last ones."""
    count = flat.shape[0]
    return [flat] if count <= 2**18 else [flat[:: count // 2**16 | 1], flat[-4096:]]


want = [describe(y) for y in leaves(finite_differences(loss(call, 1), 1e-06, 1e-06)(*inputs()))]
got = [describe(y) for y in leaves(gradient(loss(call, 1))(*inputs()))]
print("got ", got)
print("want", want)
assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want]
close = lambda a, b, most: abs(a - b) <= most or repr(a) == repr(b)
agree = agree and close(got[0][2][0], want[0][2][0], 0.002459)
agree = agree and all(close(a, b, 0.002459) for a, b in zip(got[0][2], want[0][2]) if abs(a - b) < float("inf"))
if not agree:
    sys.exit("WRONG RESULT. Result 0 is 0, and should be 6.430599199523415. That is 1.13e+05 budgets of rounding, where an honest algorithm stays within 43.3. The function is smooth here, and its finite differences give `want`.")
print("The bug is gone.")
