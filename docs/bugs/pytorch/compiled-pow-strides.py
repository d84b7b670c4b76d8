# Found by tensorhound in torch.Tensor.copy_ (torch 2.16.0+cu132): pow, contiguous, copy_ under aot_eager: gives another result. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0')

def call(x0, x1):
    v1 = torch.pow(0.0, x0)
    v2 = v1.contiguous()
    v3 = v2.copy_(x1)
    return [v1]

x0 = torch.full((4,), 1.0, dtype=torch.float32).as_strided((1, 2, 2), (4, 1, 2), 0)
x1 = torch.tensor(1.0, dtype=torch.float32)
want = call(x0, x1)[0]
x0 = torch.full((4,), 1.0, dtype=torch.float32).as_strided((1, 2, 2), (4, 1, 2), 0)
x1 = torch.tensor(1.0, dtype=torch.float32)
got = torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=False)(x0, x1)[0]
message = "WRONG RESULT. Element [0, 0, 0] of result 0 is 0, and should be 1. No rounding is involved. Eager mode gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
