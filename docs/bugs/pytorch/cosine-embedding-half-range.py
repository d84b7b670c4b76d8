# Found by tensorhound in torch.nn.functional.cosine_embedding_loss (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input1, input2, target):
    return torch.nn.functional.cosine_embedding_loss(input1, input2, target)

input1 = torch.tensor([[400.0]], dtype=torch.float16)
input2 = torch.full((1, 2), 1.0, dtype=torch.float32)
target = torch.tensor([1], dtype=torch.int64)
want = call(input1.double(), input2.double(), target)
got = call(input1, input2, target)
message = "WRONG RESULT. The result is 1, and should be -0.414213562. That is 3.49e+03 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.00648, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
