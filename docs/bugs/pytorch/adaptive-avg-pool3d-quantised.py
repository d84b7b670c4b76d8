# Found by tensorhound in torch.nn.functional.adaptive_avg_pool3d (torch 2.16.0+cu132): differs on quantised tensors in the mobile engine. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input):
    return torch.nn.functional.adaptive_avg_pool3d(input, 2)

input = torch.tensor([[[[-2.0]]], [[[2.0]]]], dtype=torch.float32)
want = (call((input * 4).round() / 4) * 4 + 120).clamp(0, 255)
torch.backends.quantized.engine = 'qnnpack'
got = call(torch.quantize_per_tensor(input.float(), 0.25, 120, torch.quint8)).int_repr().float()
message = "WRONG RESULT. Element [0, 0, 0, 1] of the result is 128, and should be 112. That is 1.2e+06 budgets of rounding, where an honest algorithm stays within 1.12e+05. The dequantised inputs give `want`. Both are in steps of the quantised result."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=1.5, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
