# Found by tensorhound in torch.nn.FractionalMaxPool2d (torch 2.16.0+cu132): w2 >= 0 && w2 < inputW INTERNAL ASSERT FAILED at FractionalMaxPool2d.cpp:175, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch, torch.nn
try:
    torch.nn.FractionalMaxPool2d(1, output_ratio=(0.5, 0.5))(torch.full((1, 2, 408), 1.0, dtype=torch.bfloat16))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.FractionalMaxPool2d(1, output_ratio=0.296875)(torch.tensor([[[1.0]]], dtype=torch.float32))  # must still work
print("The bug is gone.")
