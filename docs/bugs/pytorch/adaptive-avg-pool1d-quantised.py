# Found by tensorhound in torch.nn.AdaptiveAvgPool1d (torch 2.16.0+cu132): differs on quantised tensors. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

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
def on_quantized(call):
    return lambda *inputs: [
        y.int_repr().float() if y.is_quantized else y
        for y in tensors_in(call(*map(quantized, inputs)))
    ]
def call(input):
    return built(lambda: torch.nn.AdaptiveAvgPool1d(2), input)(input)

input = torch.tensor([[[-2.0], [2.0]]], dtype=torch.float32)
want = on_dequantized(call)(input)[0]
got = on_quantized(call)(input)[0]
message = "WRONG RESULT. Element [0, 0, 1] of the result is 128, and should be 112. That is 1.2e+06 budgets of rounding, where an honest algorithm stays within 1.12e+05. The dequantised inputs give `want`. Both are in steps of the quantised result."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=1.5, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
