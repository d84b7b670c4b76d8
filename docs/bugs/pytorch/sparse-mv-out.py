# Found by tensorhound in torch.mv (torch 2.16.0+cu132): heap corruption (SIGABRT). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch

input = torch.tensor([[complex(0.09089254, 0.06626567)], [complex(1.0, 0.40004554)], [complex(0.45831564, 1.0)], [complex(0.26625922, 0.0)], [complex(0.6004807, 0.26340201)], [complex(0.0, 0.0)]], dtype=torch.complex64).to_sparse_csr()
vec = torch.full((2,), complex(0.0, 0.0), dtype=torch.complex64).as_strided((1,), (1,), 1)
out = torch.tensor(complex(2.0, 0.0), dtype=torch.complex64)
try:
    torch.mv(input, vec, out=out)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.mv(torch.tensor([[1.0]], dtype=torch.float32), torch.tensor([1.0], dtype=torch.float32))  # must still work
print("The bug is gone.")
