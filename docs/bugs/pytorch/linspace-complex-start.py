# Found by tensorhound in torch.linspace (torch 2.16.0+cu132): differs from its own decomposition. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def call(start, end):
    return torch.linspace(start, end, 1, dtype=torch.complex128)

start = torch.tensor(complex(-2.0, -2.0), dtype=torch.complex128)
end = torch.tensor(1.0, dtype=torch.float32)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(start, end)(start, end)
got = call(start, end)
message = "WRONG RESULT. The imaginary part of element [0] of the result is -2, and should be 0. That is 2.74e+06 budgets of rounding, where an honest algorithm stays within 256. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.flatten()[0].imag}\nwant {want.flatten()[0].imag}")
torch.testing.assert_close(got, want, rtol=0, atol=0.000264, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
