import torch

torch.cat(
    (), out=torch._make_per_tensor_quantized_tensor(torch.tensor(1, dtype=torch.int32), 1.0, 0)
)
