# Found by tensorhound in torch.nn.init.eye_ (torch 2.16.0+cu132): is wrong in place on an expanded tensor, which is not refused. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.init

def call(tensor):
    return torch.nn.init.eye_(tensor)

tensor = torch.tensor([1.0], dtype=torch.float32).as_strided((2, 1), (0, 1), 0)
try:
    want = call(tensor.clone(memory_format=torch.contiguous_format))
    tensor = torch.tensor([1.0], dtype=torch.float32).as_strided((2, 1), (0, 1), 0)
    got = call(tensor)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.init.eye_(torch.tensor([[1.0]], dtype=torch.float32))  # must still work
else:
    message = "WRONG RESULT. Element [1, 0] of the result is 1, and should be 0. That is over a billion budgets of rounding, where an honest algorithm stays within 256. Contiguous copies of the same values give `want`."
    print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
    torch.testing.assert_close(got, want, rtol=0, atol=3.05e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
