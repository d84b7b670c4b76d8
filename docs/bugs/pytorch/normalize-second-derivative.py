# Found by tensorhound in torch.nn.functional.normalize (torch 2.16.0+cu132): has a wrong second derivative. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.nn.functional.normalize(input, dim=0, eps=1.0)

input = torch.tensor(0.0, dtype=torch.float64)
units = torch.eye(input.numel()).to(input).view(-1, *input.shape)
want = torch.stack([weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input + 1e-06 * unit, create_graph=True), 1) - weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input - 1e-06 * unit, create_graph=True), 1) for unit in units]).view_as(input) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True), 1), input, create_graph=True)
message = "WRONG RESULT. The result is -nan, and should be 0. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0001, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
