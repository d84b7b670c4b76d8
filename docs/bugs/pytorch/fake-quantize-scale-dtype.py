# Found by tensorhound in torch.fake_quantize_per_channel_affine (torch 2.16.0+cu132): !needs_dynamic_casting<func_t>::check(iter) INTERNAL ASSERT FAILED at Loops.h:341, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch
try:
    torch.fake_quantize_per_channel_affine(torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.bfloat16), torch.tensor([1.0], dtype=torch.float32), 1, 1, 1)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.fake_quantize_per_channel_affine(torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32), 1, 1, 1)  # must still work
print("The bug is gone.")
