import torch

input = torch._make_per_tensor_quantized_tensor(torch.tensor([[[[1]]]], dtype=torch.int32), 1.0, 0)
torch.nn.AdaptiveAvgPool2d(2147483648)(input)
