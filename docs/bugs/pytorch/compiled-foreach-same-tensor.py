# Found by tensorhound in torch._foreach_sub_ (torch 2.16.0+cu132): _foreach_sub_ under aot_eager: gives another result. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0')

def call(x0):
    v1 = torch._foreach_sub_((x0, x0), 1.0)[0]
    return [x0]

x0 = torch.tensor(1.0, dtype=torch.float32)
want = call(x0)[0]
x0 = torch.tensor(1.0, dtype=torch.float32)
got = torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=False)(x0)[0]
message = "WRONG RESULT. Result 0 is 0, and should be -1. No rounding is involved. Eager mode gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
