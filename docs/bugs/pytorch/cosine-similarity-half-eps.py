# Found by tensorhound in torch.nn.CosineSimilarity (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(x1, x2):
    return built(lambda: torch.nn.CosineSimilarity(), x1)(x1, x2)

x1 = torch.tensor(1.0, dtype=torch.float16)
x2 = torch.tensor([[0]], dtype=torch.int64)
want = call(x1.double(), x2)
got = call(x1, x2)
message = "WRONG RESULT. Element [0] of the result is -nan, and should be 0. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=9.54e-07, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
