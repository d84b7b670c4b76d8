# Found by tensorhound in torch.gather (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: indices must be an int64 tensor. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, index):
    return torch.gather(input, 0, index, sparse_grad=True)

input = torch.tensor(1.0, dtype=torch.float64)
index = torch.tensor(0, dtype=torch.int32)
try:
    torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, index), 1), input, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
