# Found by tensorhound in torch.amax.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: differs when compiled, in its shape
import functools
import sys
import torch


def call(input, **options):
    return torch.amax(input, keepdim=True, **options)


def inputs():
    input = torch.full((2,), True, dtype=torch.bool)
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


@functools.lru_cache(maxsize=1)
def decomposed(call):
    """Inductor's decompositions, without its code generation."""
    torch._dynamo.reset()
    return torch.compile(call, fullgraph=True, dynamic=False, backend="aot_eager_decomp_partition")


try:
    want = [describe(y) for y in leaves(call(*inputs()))]
    got = [describe(y) for y in leaves(decomposed(call)(*inputs()))]
except Exception as error:
    print("rejected:", error)
    sys.exit()
print("got ", got)
print("want", want)
agree = [y[1] for y in got] == [y[1] for y in want]
sys.exit(0 if agree else "WRONG RESULT. Eager mode gives `want`.")
