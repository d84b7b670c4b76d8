import torch


def call(input):
    return torch.nn.functional.adaptive_avg_pool3d(input, 2)


input = torch.tensor([[[[-2.0]]], [[[2.0]]]], dtype=torch.float32)
want = (call((input * 4).round() / 4) * 4 + 120).clamp(0, 255)
torch.backends.quantized.engine = "qnnpack"
got = call(torch.quantize_per_tensor(input.float(), 0.25, 120, torch.quint8)).int_repr().float()
torch.testing.assert_close(got, want, rtol=0, atol=1.5, check_dtype=False)
