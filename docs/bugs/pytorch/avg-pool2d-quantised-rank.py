import torch

input = torch._make_per_tensor_quantized_tensor(
    torch.full((1, 0, 1, 1, 1), 0, dtype=torch.uint8), 1.0, 0
)
torch.nn.AvgPool2d((1,))(input)
