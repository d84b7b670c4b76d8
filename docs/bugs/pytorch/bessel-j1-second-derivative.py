# Found by tensorhound in torch.special.bessel_j1 (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.special

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.special.bessel_j1(input)

input = torch.full((511, 4), 0.00013, dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input.double(), create_graph=input.double().requires_grad)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input, create_graph=input.requires_grad)
message = "WRONG RESULT. Element [488, 3] of the result is -0.0009765625, and should be -4.87499997e-05. That is 7.34e+07 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[1955]}\nwant {want.flatten()[1955]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[1955], want.flatten()[1955], rtol=0, atol=3.23e-09, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
