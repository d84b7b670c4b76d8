# Found by tensorhound in torch.nn.functional.adaptive_avg_pool3d.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: hang in at::native::adaptive_avg_pool3d_out_cpu_template
import faulthandler
import torch
import torch.nn.functional

input = torch.full((4294967296, 0, 4, 3, 3), 0.0, dtype=torch.float64)
faulthandler.dump_traceback_later(5, exit=True)
try:
    torch.nn.functional.adaptive_avg_pool3d(input, 0)
except Exception as error:
    print("rejected:", error)
