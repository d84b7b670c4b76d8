# Found by tensorhound in torch.nn.CELU (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input):
    return built(lambda: torch.nn.CELU(alpha=-0.5), input)(input)

input = torch.tensor(-44.5, dtype=torch.float32)
want = call(input.double())
input = torch.tensor(-44.5, dtype=torch.float32)
got = call(input)
message = "WRONG RESULT. The result is -inf, and should be -2.24480641e+38. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=5.98e+35, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
