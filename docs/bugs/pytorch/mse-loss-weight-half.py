# Found by tensorhound in torch.nn.functional.mse_loss (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input, target, weight):
    return torch.nn.functional.mse_loss(input, target, weight=weight)

input = torch.full((3,), -100, dtype=torch.int64)
target = torch.tensor(1.0, dtype=torch.float16)
weight = torch.full((3,), 3, dtype=torch.int64)
want = call(input, target.double(), weight)
got = call(input, target, weight)
message = "WRONG RESULT. The result is inf, and should be 10201. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=164, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
