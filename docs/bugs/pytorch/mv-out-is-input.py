# Found by tensorhound in torch.addmv (torch 2.16.0+cu132): is wrong when out= is an input, which is not refused. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, mat, vec, **options):
    return torch.addmv(input, mat, vec, **options)

input = torch.tensor(1, dtype=torch.int16)
mat = torch.full((2, 2), 1, dtype=torch.int16)
vec = torch.full((2,), 1, dtype=torch.int16)
try:
    want = call(input, mat, vec)
    got = call(input, mat, vec, out=vec)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.addmv(torch.tensor(1.0, dtype=torch.float32), torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32))  # must still work
else:
    message = "WRONG RESULT. Element [1] of the result is 5, and should be 3. No rounding is involved. Without `out`, it gives `want`."
    print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
    torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
