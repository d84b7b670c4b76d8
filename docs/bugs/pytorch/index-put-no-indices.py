# Found by tensorhound in torch.index_put (torch 2.16.0+cu132): ntensor >= 3 INTERNAL ASSERT FAILED at IndexKernelUtils.h:8, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch
try:
    torch.index_put(torch.full((2,), 1.0, dtype=torch.float32), (), torch.full((2,), 1.0, dtype=torch.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.index_put(torch.tensor([1], dtype=torch.int64), (torch.tensor(0, dtype=torch.int64),), torch.tensor(1, dtype=torch.int64))  # must still work
print("The bug is gone.")
