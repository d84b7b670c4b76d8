# Found by tensorhound in torch.cat (torch 2.16.0+cu132): SIGSEGV in at::native::cat_out_quantized_cpu. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
try:
    torch.cat((), out=torch._make_per_tensor_quantized_tensor(torch.tensor(1, dtype=torch.int32), 1.0, 0))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.cat((torch.tensor([1.0], dtype=torch.float32),))  # must still work
print("The bug is gone.")
