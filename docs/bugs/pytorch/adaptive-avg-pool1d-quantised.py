# Found by tensorhound in torch.nn.AdaptiveAvgPool1d (torch 2.16.0+cu132): differs on quantised tensors. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn


def call(input):
    return built(lambda: torch.nn.AdaptiveAvgPool1d(2), input)(input)


def inputs():
    input = torch.tensor([[[8.0], [-8.0]]], dtype=torch.float32)
    return [input]


def on_quantized(call):
    return lambda *inputs: [
        y.int_repr().float() if y.is_quantized else y
        for y in tensors_in(call(*map(quantized, inputs)))
    ]


def tensors_in(result):
    return [y for y in leaves(result) if is_tensor(y)]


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


def quantized(x):
    return torch.quantize_per_tensor(x.float(), 0.25, 120, torch.quint8) if is_real(x) else x


def is_real(x):
    return x.is_floating_point()


def on_dequantized(call):
    """A result that the quantised call gives quantised is in that one's steps, and in its range."""

    def in_steps(y, like):
        limits = torch.iinfo(like.int_repr().dtype)
        return (y / like.q_scale() + like.q_zero_point()).clamp(limits.min, limits.max)

    def run(*inputs):
        likes = tensors_in(call(*map(quantized, inputs)))
        ys = tensors_in(call(*[quantized(x).dequantize() if is_real(x) else x for x in inputs]))
        return [in_steps(y, like) if like.is_quantized else y for y, like in zip(ys, likes)]

    return run


def built(construct, *inputs):
    """A module that has the same weights every time, in its first input's dtype and place."""
    state = torch.get_rng_state()
    torch.default_generator.manual_seed(0)
    module = construct()
    torch.set_rng_state(state)
    if not isinstance(module, torch.nn.Module) or not inputs:
        return module
    return module.to(inputs[0].device, inputs[0].dtype if is_inexact(inputs[0]) else None)


def is_inexact(x):
    return x.is_floating_point() or x.is_complex()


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


want = [describe(y) for y in leaves(on_dequantized(call)(*inputs()))]
got = [describe(y) for y in leaves(on_quantized(call)(*inputs()))]
print("got ", got)
print("want", want)
assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want]
close = lambda a, b, most: abs(a - b) <= most or repr(a) == repr(b)
agree = agree and close(got[0][2][2], want[0][2][2], 1.5)
agree = agree and all(close(a, b, 1.501) for a, b in zip(got[0][2], want[0][2]) if abs(a - b) < float("inf"))
if not agree:
    sys.exit("WRONG RESULT. Element [0, 1, 0] of the result is 152, and should be 88. That is 6.1e+06 budgets of rounding, where an honest algorithm stays within 1.43e+05. The dequantised inputs give `want`. Both are in steps of the quantised result.")
print("The bug is gone.")
