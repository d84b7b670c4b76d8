# Found by tensorhound in torch.reshape (torch 2.16.0+cu132): unfold, ReLU6, split_with_sizes, reshape under aot_eager: raises view size is not compatible with input tensor's size and stride (at least one dimension spans across two contiguous subspaces). Use .re.... Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0')

def layer_of(construct):
    torch.manual_seed(0)
    return construct().requires_grad_(False)
layer2 = layer_of(lambda: torch.nn.ReLU6(inplace=True))
def call(x0):
    v1 = x0.unfold(1, 1, 1)
    v2 = layer2(v1)
    v3 = torch.split_with_sizes(v2, (1, 1))[1]
    v4 = torch.reshape(v3, (-1,))
    return [v4]

x0 = torch.full((8,), 1.0, dtype=torch.float32).as_strided((2, 2, 2), (4, 1, 2), 0)
try:
    torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=False)(x0)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
