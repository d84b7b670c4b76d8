# Found by tensorhound in torch.addcdiv (torch 2.16.0+cu132): has a wrong gradient: it raises RuntimeError: result type Float can't be cast to the desired output type Long. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, tensor1, tensor2):
    return torch.addcdiv(input, tensor1, tensor2)

input = torch.tensor(1, dtype=torch.int64)
tensor1 = torch.tensor(1.0, dtype=torch.float64)
tensor2 = torch.tensor(1, dtype=torch.int64)
try:
    torch.autograd.functional.jacobian(lambda tensor1: weighted_sum(call(input, tensor1, tensor2), 1), tensor1, create_graph=True)
except Exception as error:
    if type(error).__name__ != "RuntimeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
