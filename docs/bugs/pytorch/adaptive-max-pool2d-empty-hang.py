# Found by tensorhound in torch.nn.functional.adaptive_max_pool2d (torch 2.16.0+cu132): hang in at::native::adaptive_max_pool2d_kernel_impl. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import torch, torch.nn.functional

faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.nn.functional.adaptive_max_pool2d(torch.tensor([[[1.0]]], dtype=torch.float32), torch.tensor([1000000000000, 0], dtype=torch.int64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.functional.adaptive_max_pool2d(torch.tensor([[[1.0]]], dtype=torch.float32), 1)  # must still work
print("The bug is gone.")
