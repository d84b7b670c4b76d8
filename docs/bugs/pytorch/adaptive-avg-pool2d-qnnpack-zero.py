# Found by tensorhound in torch.nn.AdaptiveAvgPool1d (torch 2.16.0+cu132): SIGFPE in at::native::adaptive_avg_pool2d_quantized_cpu, under in_mobile_engine. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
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
def in_mobile_engine(call):
    def run(*inputs):
        usual, torch.backends.quantized.engine = torch.backends.quantized.engine, "qnnpack"
        try:
            return call(*inputs)
        finally:
            torch.backends.quantized.engine = usual

    return run
def call(input):
    return built(lambda: torch.nn.AdaptiveAvgPool1d((0,)), input)(input)

input = torch.tensor([[1.0]], dtype=torch.float32)
in_mobile_engine(on_quantized(call))(input)
print("The bug is gone.")
