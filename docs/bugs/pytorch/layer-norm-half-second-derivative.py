# Found by tensorhound in torch.nn.LayerNorm (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return built(lambda: torch.nn.LayerNorm((1,)), input)(input)

input = torch.tensor([0.0], dtype=torch.float16)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True), 1), input.double(), create_graph=True)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=True), 1), input, create_graph=True)
message = "WRONG RESULT. Element [0] of the result is -nan, and should be 0. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=9.54e-07, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
