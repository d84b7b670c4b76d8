# Found by tensorhound in torch.det (torch 2.16.0+cu132): has a wrong gradient in forward mode: it raises _LinAlgError: torch.linalg.solve: The solver failed because the input matrix is singular.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.det(input)

input = torch.full((2, 2), 1.0, dtype=torch.float64)
try:
    torch.stack([torch.func.jvp(lambda input: weighted_sum(call(input), 1), (input,), (unit.view_as(input),))[1] for unit in torch.eye(input.numel()).to(input)]).view_as(input)
except Exception as error:
    if type(error).__name__ != "_LinAlgError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
