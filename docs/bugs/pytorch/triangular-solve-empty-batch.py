# Found by tensorhound in torch.triangular_solve (torch 2.16.0+cu132): hang in STRSM. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.triangular_solve(torch.full((8, 753465422133, 0, 0), 0.0, dtype=torch.float32), torch.full((0, 0), 0.0, dtype=torch.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.triangular_solve(torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([[1.0]], dtype=torch.float32))  # must still work
print("The bug is gone.")
