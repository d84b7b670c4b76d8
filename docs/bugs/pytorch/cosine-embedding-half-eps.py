# Found by tensorhound in torch.nn.functional.cosine_embedding_loss (torch 2.16.0+cu132): has a gradient that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input1, input2, target):
    return torch.nn.functional.cosine_embedding_loss(input1, input2, target)

input1 = torch.tensor([[1.0]], dtype=torch.float32)
input2 = torch.tensor([[0.0]], dtype=torch.float16)
target = torch.tensor([-100.0], dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input1: weighted_sum(call(input1, input2.double(), target.double()), 1), input1.double(), create_graph=input1.double().requires_grad)
got = torch.autograd.functional.jacobian(lambda input1: weighted_sum(call(input1, input2, target), 1), input1, create_graph=input1.requires_grad)
message = "WRONG RESULT. Element [0, 0] of result 0 is -nan, and should be 0. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=9.54e-07, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
