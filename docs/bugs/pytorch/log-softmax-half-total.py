# Found by tensorhound in torch.nn.functional.log_softmax (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input):
    return torch.nn.functional.log_softmax(input)

input = torch.tensor([1.0, 1.5, 5.9604645e-08, -0.0, 2.5, 0.5, -2.5, -0.0, -2.5, 0.0, 5.9604645e-08, 2.5, -1.5, 0.0, 1.0, 1.5, -1.0, 1.0, 2.5, 1.5, 2.5, 2.5, -2.5, -2.5, 1.5, 1.5, 1.5, -0.0, 0.5, -2.5, 0.5, 2.5, 1.0, 5.9604645e-08, -2.5, 1.5, -2.5, -1.5, -1.5, 2.5, -1.5, 1.5, 0.0, 0.5, -1.5, 0.0, -0.0, -1.0, 0.0, 1.5, -2.5, 0.0, 2.5, 0.5, 1.5, 0.0, 1.5, -2.5, -1.0, 0.5, 0.5], dtype=torch.float16).repeat(4298)[:262143].clone().reshape((262143,))
want = call(input.double())
got = call(input)
message = "WRONG RESULT. Element [0] of the result is -inf, and should be -12.5922469. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0.231, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
