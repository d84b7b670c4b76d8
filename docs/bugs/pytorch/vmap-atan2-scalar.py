# Found by tensorhound in torch.atan2 (torch 2.16.0+cu132): differs under vmap. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(input, other):
    return torch.atan2(input, other)

input = torch.tensor([1], dtype=torch.uint32)
other = torch.tensor(-1, dtype=torch.int64)
want = call(input, other)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]), torch.stack([(other / 2).to(other.dtype), other])))
message = "WRONG RESULT. Element [0] of the result is 2.32830644e-10, and should be 2.3561945. That is 8.39e+06 budgets of rounding, where an honest algorithm stays within 256. The call alone gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=7.19e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
