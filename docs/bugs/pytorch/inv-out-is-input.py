# Found by tensorhound in torch.inverse (torch 2.16.0+cu132): is wrong when out= is an input, which is not refused. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, **options):
    return torch.inverse(input, **options)

input = torch.tensor([[-1.0]], dtype=torch.float32)
try:
    want = call(input)
    got = call(input, out=input)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.inverse(torch.tensor([[1.0]], dtype=torch.float32))  # must still work
else:
    message = "WRONG RESULT. Element [0, 0] of the result is 1, and should be -1. That is 6.83e+06 budgets of rounding, where an honest algorithm stays within 256. Without `out`, it gives `want`."
    print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
    torch.testing.assert_close(got, want, rtol=0, atol=7.49e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
