# Found by tensorhound in torch.std (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.std(input, (), unbiased=False)

input = torch.tensor([0.0, 1.0], dtype=torch.float64)
units = torch.eye(input.numel()).to(input).view(-1, *input.shape)
want = torch.stack([weighted_sum(call(input + 1e-06 * unit), 1) - weighted_sum(call(input - 1e-06 * unit), 1) for unit in units]).view_as(input) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad)
message = "WRONG RESULT. Element [1] of the result is 1, and should be 0.4999999999866223. That is over a billion budgets of rounding, where an honest algorithm stays within 1.2e+06. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0001, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
