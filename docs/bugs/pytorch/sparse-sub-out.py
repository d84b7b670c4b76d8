# Found by tensorhound in torch.sub.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: heap corruption (SIGABRT)
import torch

input = torch.tensor([1, 0], dtype=torch.int16)
other = torch.tensor([0.0, 1.0], dtype=torch.float64).to_sparse()
out = torch.tensor([2.418833188736518, 2.418833188736518, 0.4695645254458174], dtype=torch.float64).as_strided((2,), (1,), 1)
try:
    torch.sub(input, other, alpha=256, out=out)
except Exception as error:
    print("rejected:", error)
