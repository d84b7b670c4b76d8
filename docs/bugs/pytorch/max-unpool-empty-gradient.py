# Found by tensorhound in torch.nn.MaxUnpool1d (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: index 1 is out of bounds for dimension 1 with size 0. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, indices):
    return built(lambda: torch.nn.MaxUnpool1d(0), input)(input, indices)

input = torch.tensor([[1.0]], dtype=torch.float64)
indices = torch.tensor([[1]], dtype=torch.int64)
try:
    torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, indices), 1), input, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
