# Found by tensorhound in torch.pinverse (torch 2.16.0+cu132): has a gradient that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.pinverse(input)

input = torch.full((2, 1), -8e-17, dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input.double(), create_graph=True)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True)
message = "WRONG RESULT. Element [0, 0] of the result is -inf, and should be -5.46875018e+32. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=6.18e+28, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
