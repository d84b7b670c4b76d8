# Found by tensorhound in torch.nn.functional.gelu (torch 2.16.0+cu132): differs with a strided out=. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input, **options):
    return torch.nn.functional.gelu(input, **options)

input = torch.full((2,), 1.0, dtype=torch.float32)
want = call(input)
got = call(input, out=want.new_full((*want.shape, 2), 7)[..., 0])
message = "WRONG RESULT. Element [0] of the result is 7, and should be 0.841344714. That is 2.39e+07 budgets of rounding, where an honest algorithm stays within 256. Without `out`, it gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=6.67e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
