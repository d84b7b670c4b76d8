# Found by tensorhound in torch.nn.MultiLabelSoftMarginLoss (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input, target, weight):
    return built(lambda: torch.nn.MultiLabelSoftMarginLoss(weight=weight), input)(input, target)

input = torch.tensor([[0.0, 6.0], [7.0, 14.0]], dtype=torch.float16)
target = torch.full((1, 4, 1, 1), 10, dtype=torch.uint8)
weight = torch.tensor([10.0, 1.0], dtype=torch.float32)
want = call(input.double(), target, weight.double())
got = call(input, target, weight)
message = "WRONG RESULT. The result is inf, and should be 12007.1836. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=810, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
