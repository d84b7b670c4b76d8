# Found by tensorhound in torch.scatter_reduce (torch 2.16.0+cu132): differs with a strided out=. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, index, src, **options):
    return torch.scatter_reduce(input, 0, index, src, "prod", **options)

input = torch.full((1, 3, 3, 3), 1.0, dtype=torch.float32)
index = torch.tensor([0], dtype=torch.int64).as_strided((1, 3, 3, 2), (1, 0, 0, 0), 0)
src = torch.full((1, 3, 3, 2), 0.0, dtype=torch.float32)
want = call(input, index, src)
got = call(input, index, src, out=want.new_full((*want.shape, 2), 7)[..., 0])
message = "WRONG RESULT. Element [0, 0, 0, 2] of the result is 1, and should be 0. No rounding is involved. Without `out`, it gives `want`."
print(f"got  {got.flatten()[2]}\nwant {want.flatten()[2]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[2], want.flatten()[2], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
