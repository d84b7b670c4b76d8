# Found by tensorhound in torch.lerp (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, end, weight):
    return torch.lerp(input, end, weight)

input = torch.tensor(1, dtype=torch.uint8)
end = torch.tensor(0, dtype=torch.uint8)
weight = torch.tensor(1.0, dtype=torch.float64)
units = torch.eye(weight.numel()).to(weight).view(-1, *weight.shape)
want = torch.stack([weighted_sum(call(input, end, weight + 1e-06 * unit), 1) - weighted_sum(call(input, end, weight - 1e-06 * unit), 1) for unit in units]).view_as(weight) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda weight: weighted_sum(call(input, end, weight), 1), weight, create_graph=weight.requires_grad)
message = "WRONG RESULT. The result is 255, and should be -0.9999999999732445. That is over a billion budgets of rounding, where an honest algorithm stays within 1.8e+06. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0001, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
