# Found by tensorhound in torch.pow.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: has a wrong gradient
import sys
import torch


def call(input, **options):
    return torch.pow(input, False, **options)


def inputs():
    input = torch.tensor(0.0, dtype=torch.float64)
    return [input]


def describe(value):
    """Its type, shape and numbers; a complex number counts as two."""
    if is_tensor(value):
        return describe_tensor(value)
    if isinstance(value, (bool, int, float)):
        return "Python " + type(value).__name__, [], [float(value)]
    return "", [], None


def is_tensor(value):
    return isinstance(value, torch.Tensor)


def describe_tensor(x):
    dtype, shape = str(x.dtype)[6:], list(x.shape)
    is_fake = x.device.type == "meta" or hasattr(x, "fake_mode")
    if is_fake or x.layout != torch.strided or x.numel() > 65536:
        return dtype, shape, None
    x = (x.dequantize() if x.is_quantized else x).detach().cpu()
    x = torch.view_as_real(x.to(torch.cdouble, copy=True)) if x.is_complex() else x.double()
    return dtype, shape, x.reshape(-1).tolist()


def leaves(result):
    if isinstance(result, (list, tuple, dict)):
        items = result.values() if isinstance(result, dict) else result
        return [leaf for item in items for leaf in leaves(item)]
    return [result]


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


def loss(call, variety):
    """A weighted sum of the results that have a gradient."""

    def weighted(y):
        y = torch.view_as_real(y.clone()) if y.is_complex() else y
        return (y.reshape(-1) * torch.cos(variety * torch.arange(y.numel()).to(y.dtype))).sum()

    def run(*inputs):
        return sum(weighted(y) for y in leaves(call(*inputs)) if is_tensor(y) and y.requires_grad)

    return run


def elements(x):
    return x.reshape(-1).tolist()


def rebuilt(x, numbers, shape):
    return torch.tensor(numbers, dtype=x.dtype).reshape(shape)


def tracked(inputs):
    return [x if x.requires_grad else x.detach().requires_grad_(is_real(x)) for x in inputs]


def is_real(x):
    return x.is_floating_point()


def gradient(loss):
    def run(*inputs):
        xs = tracked(inputs)
        reals = [x for x in xs if is_real(x)]
        return torch.autograd.grad(loss(*xs), reals, create_graph=True, allow_unused=True)

    return run


try:
    want = [describe(y) for y in leaves(finite_differences(loss(call, 1), 1e-06, 1e-06)(*inputs()))]
    got = [describe(y) for y in leaves(gradient(loss(call, 1))(*inputs()))]
except Exception as error:
    print("rejected:", error)
    sys.exit()
print("got ", got)
print("want", want)
a, b = got[0][2][0], want[0][2][0]
agree = abs(a - b) <= 0.0001 or repr(float(a)) == repr(float(b))
sys.exit(0 if agree else "WRONG RESULT. The function is smooth here, and its finite differences give `want`.")
