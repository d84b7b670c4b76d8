# Found by tensorhound in torch.nn.functional.avg_pool2d (torch 2.16.0+cu132): is wrong when out= is an input, which is not refused. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input, **options):
    return torch.nn.functional.avg_pool2d(input, (1,), **options)

input = torch.tensor([[[1.0]]], dtype=torch.float32)
try:
    want = call(input)
    got = call(input, out=input)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.functional.avg_pool2d(torch.tensor([[[1.0]]], dtype=torch.float32), (1,))  # must still work
else:
    message = "WRONG RESULT. Element [0, 0, 0] of the result is 0, and should be 1. No rounding is involved. Without `out`, it gives `want`."
    print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
    assert got.shape == want.shape, message
    torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
