# Found by tensorhound in torch.square (torch 2.16.0+cu132): t_.is_sparse() INTERNAL ASSERT FAILED at SparseTensorMath.cpp:170, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch
try:
    torch.square(torch.tensor(1.0, dtype=torch.float32), out=torch.tensor(1.0, dtype=torch.float32).to_sparse())
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.square(torch.tensor(1.0, dtype=torch.float32))  # must still work
print("The bug is gone.")
