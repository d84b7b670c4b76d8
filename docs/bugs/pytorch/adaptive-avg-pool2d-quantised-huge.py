# Found by tensorhound in torch.nn.AdaptiveAvgPool2d.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: SIGSEGV in at::native::_qadaptive_avg_pool_kernel
import torch
import torch.nn

input = torch._make_per_tensor_quantized_tensor(torch.tensor([[[[1]]]], dtype=torch.int32), 1.0, 0)
try:
    torch.nn.AdaptiveAvgPool2d(2147483648)(input)
except Exception as error:
    print("rejected:", error)
