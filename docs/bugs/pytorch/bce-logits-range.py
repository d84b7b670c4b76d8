# Found by tensorhound in torch.nn.BCEWithLogitsLoss (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input, target, weight, pos_weight):
    return built(lambda: torch.nn.BCEWithLogitsLoss(weight=weight, pos_weight=pos_weight), input)(input, target)

input = torch.tensor(-6e+20, dtype=torch.float32)
target = torch.tensor(1.0, dtype=torch.float32)
weight = torch.tensor(0.0, dtype=torch.float32)
pos_weight = torch.tensor(3e+20, dtype=torch.float32)
want = call(input.double(), target.double(), weight.double(), pos_weight.double())
got = call(input, target, weight, pos_weight)
message = "WRONG RESULT. The result is -nan, and should be 0. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
