# Found by tensorhound in torch.special.zeta (torch 2.16.0+cu132): hang in at::native::zeta_kernel. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch, torch.special

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.special.zeta(torch.tensor([[2.0], [0.0]], dtype=torch.float32), torch.tensor([-1099511627776.0, -1.0, -555103126528.4951], dtype=torch.float64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.special.zeta(torch.tensor(1.0, dtype=torch.float32), 1)  # must still work
print("The bug is gone.")
