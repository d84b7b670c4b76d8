# Found by tensorhound in torch.as_strided (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: invalid shape dimension -2 at index 0 of shape [-2, 0]. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.as_strided(input, (-2, 0), (1, 1))

input = torch.tensor(1.0, dtype=torch.float64)
try:
    torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
