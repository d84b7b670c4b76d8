# Found by tensorhound in torch.nn.Upsample (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return built(lambda: torch.nn.Upsample(scale_factor=(1.047, 1.0), mode="bicubic"), input)(input)

input = torch.full((1, 1, 2, 1), 1.0, dtype=torch.float64)
units = torch.eye(input.numel()).to(input).view(-1, *input.shape)
want = torch.stack([weighted_sum(call(input + 1e-06 * unit), 1) - weighted_sum(call(input - 1e-06 * unit), 1) for unit in units]).view_as(input) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True)
message = "WRONG RESULT. Element [0, 0, 0, 0] of the result is 1, and should be 1.392331780536438. That is 4.42e+08 budgets of rounding, where an honest algorithm stays within 7.44e+05. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.000661, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
