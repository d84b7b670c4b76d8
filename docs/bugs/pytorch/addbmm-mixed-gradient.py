# Found by tensorhound in torch.addbmm (torch 2.16.0+cu132): has a gradient that differs from float64: it raises RuntimeError: self and mat2 must have the same dtype, but got Double and Float. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, batch1, batch2):
    return torch.addbmm(input, batch1, batch2)

input = torch.tensor(1.0, dtype=torch.float64)
batch1 = torch.tensor([[[1.0]]], dtype=torch.float32)
batch2 = torch.tensor([[[1.0]]], dtype=torch.float32)
try:
    torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, batch1, batch2), 1), input, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
