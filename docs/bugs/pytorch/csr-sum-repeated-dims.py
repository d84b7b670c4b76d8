# Found by tensorhound in torch.sum (torch 2.16.0+cu132): dims.empty() INTERNAL ASSERT FAILED at SparseCsrTensorMath.cpp:1322, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch
try:
    torch.sum(torch.tensor([[1.0]], dtype=torch.float32).to_sparse_csr(), (1, 1, 1), keepdim=True)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.sum(torch.tensor([[1.0]], dtype=torch.float32), 1)  # must still work
print("The bug is gone.")
