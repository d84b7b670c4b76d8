# Found by tensorhound in torch.nn.AvgPool2d.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: SIGSEGV in at::native::q_avg_pool2d
import torch
import torch.nn

input = torch._make_per_tensor_quantized_tensor(torch.full((1, 0, 1, 1, 1), 0, dtype=torch.uint8), 1.0, 0)
try:
    torch.nn.AvgPool2d((1,))(input)
except Exception as error:
    print("rejected:", error)
