# Found by tensorhound in torch.einsum (torch 2.16.0+cu132): result.is_contiguous() INTERNAL ASSERT FAILED at Utils.cpp:22, please report a bug to PyTorch., under with_zeros. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch

def call(operands1, operands2, operands3, operands4, operands5, operands6, operands7, operands8, operands9, operands10, operands11, operands12, operands13, operands14, operands15):
    return torch.einsum("a,a,b,c,a,d,a,e,a,a,f,g,a,a,h->bg", operands1, operands2, operands3, operands4, operands5, operands6, operands7, operands8, operands9, operands10, operands11, operands12, operands13, operands14, operands15)

operands1 = torch.tensor([1.0], dtype=torch.float32)
operands2 = torch.tensor([1.0], dtype=torch.float32)
operands3 = torch.tensor([1.0], dtype=torch.float32)
operands4 = torch.tensor([1.0], dtype=torch.float32)
operands5 = torch.tensor([1.0], dtype=torch.float32)
operands6 = torch.tensor([1.0], dtype=torch.float32)
operands7 = torch.tensor([1.0], dtype=torch.float32)
operands8 = torch.tensor([1.0], dtype=torch.float32)
operands9 = torch.tensor([1.0], dtype=torch.float32)
operands10 = torch.tensor([1.0], dtype=torch.float32)
operands11 = torch.tensor([1.0], dtype=torch.float32)
operands12 = torch.tensor([1.0], dtype=torch.float32)
operands13 = torch.tensor([1.0], dtype=torch.float32)
operands14 = torch.tensor([1.0], dtype=torch.float32)
operands15 = torch.tensor([1.0], dtype=torch.float32)
call((operands1 * (torch.arange(operands1.numel()).view(operands1.shape) * 3 % 5 < 3)).to_sparse(), (operands2 * (torch.arange(operands2.numel()).view(operands2.shape) * 3 % 5 < 3)).to_sparse(), (operands3 * (torch.arange(operands3.numel()).view(operands3.shape) * 3 % 5 < 3)).to_sparse(), (operands4 * (torch.arange(operands4.numel()).view(operands4.shape) * 3 % 5 < 3)).to_sparse(), (operands5 * (torch.arange(operands5.numel()).view(operands5.shape) * 3 % 5 < 3)).to_sparse(), (operands6 * (torch.arange(operands6.numel()).view(operands6.shape) * 3 % 5 < 3)).to_sparse(), (operands7 * (torch.arange(operands7.numel()).view(operands7.shape) * 3 % 5 < 3)).to_sparse(), (operands8 * (torch.arange(operands8.numel()).view(operands8.shape) * 3 % 5 < 3)).to_sparse(), operands9, operands10, operands11, operands12, operands13, operands14, operands15).to_dense()
print("The bug is gone.")
