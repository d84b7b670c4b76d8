# Found by tensorhound in torch.nn.MaxPool1d (torch 2.16.0+cu132): is wrong on a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input):
    return built(lambda: torch.nn.MaxPool1d((1,)), input)(input)

input = torch.tensor([[1.0]], dtype=torch.float32)
want = call(input)
got = call(torch._neg_view(-input))
message = "WRONG RESULT. Element [0, 0] of the result is -1, and should be 1. No rounding is involved. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
