# Found by tensorhound in torch.addmv_ (torch 2.16.0+cu132): is wrong in place on an expanded tensor, which is not refused. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, mat, vec):
    return torch.addmv_(input, mat, vec)

input = torch.tensor([1.0], dtype=torch.float32).as_strided((2,), (0,), 0)
mat = torch.full((2, 1), 1.0, dtype=torch.float32)
vec = torch.tensor([1.0], dtype=torch.float32)
try:
    want = call(input.clone(memory_format=torch.contiguous_format), mat.clone(memory_format=torch.contiguous_format), vec.clone(memory_format=torch.contiguous_format))
    input = torch.tensor([1.0], dtype=torch.float32).as_strided((2,), (0,), 0)
    mat = torch.full((2, 1), 1.0, dtype=torch.float32)
    vec = torch.tensor([1.0], dtype=torch.float32)
    got = call(input, mat, vec)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.addmv_(torch.tensor([1.0], dtype=torch.float32), torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32))  # must still work
else:
    message = "WRONG RESULT. Element [0] of the result is 3, and should be 2. No rounding is involved. Contiguous copies of the same values give `want`."
    print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
    assert got.shape == want.shape, message
    torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
