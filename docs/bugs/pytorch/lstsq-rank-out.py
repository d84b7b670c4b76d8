# Found by tensorhound in torch.linalg.lstsq (torch 2.16.0+cu132): rank.scalar_type() == at::kLong INTERNAL ASSERT FAILED at BatchLinearAlgebra.cpp:3364, please report a bug to PyTorch.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch, torch.linalg

input = torch.tensor([[1.0]], dtype=torch.float32)
b = torch.tensor([1.0], dtype=torch.float32)
out = (torch.tensor([1.0], dtype=torch.float32), torch.tensor(1.0, dtype=torch.float32), torch.tensor(1.0, dtype=torch.float32), torch.tensor(1.0, dtype=torch.float32))
try:
    torch.linalg.lstsq(input, b, driver="gels", out=out)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.linalg.lstsq(torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32))  # must still work
print("The bug is gone.")
