# Found by tensorhound in torch.nn.functional.avg_pool2d (torch 2.16.0+cu132): avg_pool2d under inductor, by its lowering aten.avg_pool2d_backward.default: raises LoweringException: AssertionError: expected: len(padding) == 2. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0', TORCHINDUCTOR_FX_GRAPH_CACHE='0', TORCHINDUCTOR_COMPILE_THREADS='1', TORCHINDUCTOR_VEC_ISA_OK='1', TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS='0')  # for a quick, fresh compile

def with_gradients(function, *inputs):
    xs = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
    ys = function(*[x.clone() for x in xs])
    sum((y.flatten() * ((3 * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum() for y in ys if y.requires_grad).backward()
    return [*ys, *[x.grad for x in xs]]
def call(x0):
    v1 = torch.nn.functional.avg_pool2d(x0, 4, padding=(2,))
    return [v1]

x0 = torch.tensor([[[1.0]]], dtype=torch.float32)
try:
    with_gradients(torch.compile(call, fullgraph=True, dynamic=False), x0)
except Exception as error:
    if type(error).__name__ != "InductorError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
