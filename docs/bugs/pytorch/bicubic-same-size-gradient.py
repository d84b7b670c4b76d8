import torch


def call(input):
    return torch.nn.Upsample(scale_factor=(1.047, 1.0), mode="bicubic")(input)


input = torch.full((1, 1, 2, 1), 1.0, dtype=torch.float64)
torch.autograd.gradcheck(call, input.requires_grad_())
