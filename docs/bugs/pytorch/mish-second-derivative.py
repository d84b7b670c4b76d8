# Found by tensorhound in torch.nn.Mish (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return built(lambda: torch.nn.Mish(), input)(input)

input = torch.tensor(100.0, dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input.clone(memory_format=torch.contiguous_format)), 1), input, create_graph=input.requires_grad), 1), input.double(), create_graph=input.double().requires_grad)
input = torch.tensor(100.0, dtype=torch.float32)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input.clone(memory_format=torch.contiguous_format)), 1), input, create_graph=input.requires_grad), 1), input, create_graph=input.requires_grad)
message = "WRONG RESULT. The result is -nan, and should be 0. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
