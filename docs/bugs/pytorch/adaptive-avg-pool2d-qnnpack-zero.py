import torch

torch.backends.quantized.engine = "qnnpack"
input = torch.quantize_per_tensor(torch.tensor([[1.0]]), 0.25, 120, torch.quint8)
torch.nn.AdaptiveAvgPool1d((0,))(input)
