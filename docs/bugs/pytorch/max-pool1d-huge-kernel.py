# Found by tensorhound in torch.nn.MaxPool1d (torch 2.16.0+cu132): hang in at::native::max_pool1d_impl. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch, torch.nn

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.nn.MaxPool1d((8589934592,), ceil_mode=True)(torch.tensor([[1.0]], dtype=torch.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.MaxPool1d(1)(torch.tensor([[1.0]], dtype=torch.float32))  # must still work
print("The bug is gone.")
