# Found by tensorhound in torch.pdist (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.pdist(input, p=0.2)

input = torch.tensor([[-5e-28, -3.3e-28], [-3.3e-28, -3e-28]], dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input.double(), create_graph=input.double().requires_grad)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input, create_graph=input.requires_grad)
message = "WRONG RESULT. Element [0, 0] of the result is -nan, and should be 1.54385719e+29. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=1.37e+26, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
