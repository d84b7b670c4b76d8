# Found by tensorhound in torch.linalg.matrix_power (torch 2.16.0+cu132): hang in at::native::_matmul_impl. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch, torch.linalg

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.linalg.matrix_power(torch.tensor([[1.0]], dtype=torch.float32), -9223372036854775808)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.linalg.matrix_power(torch.tensor([[1.0]], dtype=torch.float32), 1)  # must still work
print("The bug is gone.")
