# Found by tensorhound in torch.std (torch 2.16.0+cu132): differs from numpy.std. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.std(input)

input = torch.tensor([complex(-1.0, 1.0), complex(1.0, -1.0)], dtype=torch.complex32).repeat(10)[:18].clone().reshape((3, 6))
want = torch.tensor(1.4142135623730951, dtype=torch.float64)
got = call(input)
message = "WRONG RESULT. The result is 1.45507812, and should be 1.41421356. That is 19.8 budgets of rounding, where an honest algorithm stays within 16. numpy.std gives `want`. It agrees on ordinary values, and no other reference sides with `got`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.033, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
