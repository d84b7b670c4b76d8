# Found by tensorhound in torch.cdist (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(x1, x2):
    return torch.cdist(x1, x2)

x1 = torch.tensor([[1.0]], dtype=torch.float32)
x2 = torch.tensor([[5e+23]], dtype=torch.float32)
want = call(x1.double(), x2.double())
got = call(x1, x2)
message = "WRONG RESULT. Element [0, 0] of the result is inf, and should be 5.00000007e+23. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.73e+19, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
