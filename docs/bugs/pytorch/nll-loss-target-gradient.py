# Found by tensorhound in torch.nn.functional.cross_entropy (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: size mismatch (got input: [2], target: [1]). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, target):
    return torch.nn.functional.cross_entropy(input, target)

input = torch.full((2,), 1.0, dtype=torch.float64)
target = torch.tensor([1], dtype=torch.int64)
try:
    torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, target), 1), input, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
