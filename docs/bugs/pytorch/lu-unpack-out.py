# Found by tensorhound in torch.tril (torch 2.16.0+cu132): heap corruption (SIGABRT). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

for _ in range(100):
    try:
        torch.tril(torch.full((2, 2, 1, 2, 2), 1.0, dtype=torch.float32), out=torch.full((16,), 1.0, dtype=torch.float32).as_strided((2, 2, 1, 2, 2), (8, 1, 8, 4, 2), 0))
    except Exception as error:
        if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
        print("rejected:", error)
        torch.tril(torch.tensor([[1.0]], dtype=torch.float32))  # must still work
print("The bug is gone.")
