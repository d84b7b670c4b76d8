# Found by tensorhound in torch.nn.functional.max_pool1d (torch 2.16.0+cu132): has a wrong gradient in forward mode: it raises RuntimeError: index 1 is out of bounds for dimension 1 with size 1. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.nn.functional.max_pool1d(input, (2,), padding=(1,), dilation=(2,))

input = torch.tensor([[1.0]], dtype=torch.float64)
try:
    torch.stack([torch.func.jvp(lambda input: weighted_sum(call(input), 1), (input,), (unit.view_as(input),))[1] for unit in torch.eye(input.numel()).to(input)]).view_as(input)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
