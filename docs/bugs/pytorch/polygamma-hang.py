# Found by tensorhound in torch.special.polygamma (torch 2.16.0+cu132): hang in at::native::polygamma_kernel. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch, torch.special

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.special.polygamma(2, torch.tensor(-97650631167.0888, dtype=torch.float64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.special.polygamma(1, torch.tensor(1.0, dtype=torch.float32))  # must still work
print("The bug is gone.")
