import torch

input = torch.tensor([1, 0], dtype=torch.int16)
other = torch.tensor([0.0, 1.0], dtype=torch.float64).to_sparse()
out = torch.tensor(
    [2.418833188736518, 2.418833188736518, 0.4695645254458174], dtype=torch.float64
).as_strided((2,), (1,), 1)
torch.sub(input, other, alpha=256, out=out)
