# Found by tensorhound in torch.floor_divide (torch 2.16.0+cu132): dividend.is_sparse() INTERNAL ASSERT FAILED at SparseTensorMath.cpp:300, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch
try:
    torch.floor_divide(torch.tensor(1.0, dtype=torch.float32), False, out=torch.tensor(1.0, dtype=torch.float32).to_sparse())
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.floor_divide(torch.tensor(1.0, dtype=torch.float32), torch.tensor(1.0, dtype=torch.float32))  # must still work
print("The bug is gone.")
