# Compiled, lerp of unsigned integers wraps round.
import torch

inputs = (
    torch.tensor([2], dtype=torch.uint8),
    torch.tensor([0], dtype=torch.uint8),
    torch.tensor(0.5),
)
assert torch.compile(torch.lerp)(*inputs) == torch.lerp(*inputs)
