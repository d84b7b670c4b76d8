# Found by tensorhound in torch.dist (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: Expected a proper Tensor but got None (or an undefined Tensor in C++) for argument #0 'self'. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, other):
    return torch.dist(input, other, p=0.0)

input = torch.tensor(1, dtype=torch.int64)
other = torch.tensor(1.0, dtype=torch.float64)
try:
    torch.autograd.functional.jacobian(lambda other: weighted_sum(call(input, other), 1), other, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
