import torch

torch.nn.FractionalMaxPool2d(1, output_ratio=(0.5, 0.5))(
    torch.full((1, 2, 408), 1.0, dtype=torch.bfloat16)
)
