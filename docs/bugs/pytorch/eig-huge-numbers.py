# Found by tensorhound in torch.linalg.eig (torch 2.16.0+cu132): heap corruption (SIGABRT). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch, torch.linalg

for _ in range(100):
    input = torch.tensor([[0.0, 1.0, 1.0, 0.0, -1.7976931348623157e+308], [0.0, 1.0, 1.0, 0.0, 0.0], [-1.7976931348623157e+308, 0.0, 1.0, 0.0, 1.0], [1.0, -1.7976931348623157e+308, -1.0, 0.0, 1.0], [-1.7976931348623157e+308, 0.0, 0.0, -1.7976931348623157e+308, -1.0]], dtype=torch.float64)
    try:
        torch.linalg.eig(input)
    except Exception as error:
        if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
        print("rejected:", error)
        torch.linalg.eig(torch.tensor([[1.0]], dtype=torch.float32))  # must still work
print("The bug is gone.")
