# Found by tensorhound in torch.dequantize (torch 2.16.0+cu132): returns an alias of an input. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.dequantize(input)

input = torch.tensor(1.0, dtype=torch.float32)
want = torch.tensor(False)
got = torch.tensor(any(torch._C._is_alias_of(x, call(input)) for x in [input]))
message = "WRONG RESULT. The result is 1, and should be 0. No rounding is involved. Its schema declares no aliasing."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
