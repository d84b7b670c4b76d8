# Found by tensorhound in torch.nn.functional.triplet_margin_loss (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(anchor, positive, negative):
    return torch.nn.functional.triplet_margin_loss(anchor, positive, negative, p=0.51, reduce=None)

anchor = torch.full((366579,), 8, dtype=torch.int32)
positive = torch.tensor([{0: 1.0, 113: -1.0, 118: 1.0, 231: -1.0}.get(i, 0.0) for i in range(251)], dtype=torch.float64).repeat(1461)[:366579].clone().reshape((366579,))
negative = torch.tensor([-1.0, 0.0, 0.0, -1.0, -1.0, 0.0, 0.0, 1.0, -1.0, -1.0, 0.0, 1.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.0, -1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, -1.0, 1.0, -1.0], dtype=torch.float32).repeat(6010)[:366579].clone().reshape((366579,))
want = call(anchor, positive.double(), negative.double())
got = call(anchor, positive, negative)
message = "WRONG RESULT. The result is 7021447853.984253, and should be 3854567980.086182. That is 2.61e+05 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.11e+06, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
