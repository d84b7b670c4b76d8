# Found by tensorhound in torch.clamp (torch 2.16.0+cu132): createStatus == pytorch_qnnp_status_success INTERNAL ASSERT FAILED at qclamp.cpp:63, please report a bug to PyTorch. failed to create QNNPACK Clamp operator, under in_mobile_engine. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch

def call(input):
    return torch.clamp(input, min=2, max=True)

input = torch.tensor([1.0], dtype=torch.float32)
torch.backends.quantized.engine = 'qnnpack'
call(torch.quantize_per_tensor(input.float(), 0.25, 120, torch.quint8)).int_repr().float()
print("The bug is gone.")
