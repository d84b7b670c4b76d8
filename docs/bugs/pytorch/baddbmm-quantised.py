# Found by tensorhound in torch.baddbmm (torch 2.16.0+cu132): false INTERNAL ASSERT FAILED at Quantizer.cpp:447, please report a bug to PyTorch. cannot call qscheme on UnknownQuantizer. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch

input = torch._make_per_tensor_quantized_tensor(torch.tensor(1, dtype=torch.int8), 1.0, 0)
batch1 = torch._make_per_tensor_quantized_tensor(torch.tensor([[[1]]], dtype=torch.int8), 1.0, 0)
batch2 = torch._make_per_tensor_quantized_tensor(torch.tensor([[[1]]], dtype=torch.int8), 1.0, 0)
try:
    torch.baddbmm(input, batch1, batch2)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.baddbmm(torch.tensor(1.0, dtype=torch.float32), torch.tensor([[[1.0]]], dtype=torch.float32), torch.tensor([[[1.0]]], dtype=torch.float32))  # must still work
print("The bug is gone.")
