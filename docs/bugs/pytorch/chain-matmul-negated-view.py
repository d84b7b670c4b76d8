# Found by tensorhound in torch.chain_matmul (torch 2.16.0+cu132): differs with an out= of another dtype, given a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(matrices0, **options):
    return torch.chain_matmul(matrices0, **options)

matrices0 = torch.tensor([[1.0]], dtype=torch.float16)
want = call(matrices0)
got = call(torch._neg_view(-matrices0), out=want.new_full(want.shape, 7, dtype=torch.float32))
message = "WRONG RESULT. Element [0, 0] of the result is -1, and should be 1. No rounding is involved. Without `out`, it gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
