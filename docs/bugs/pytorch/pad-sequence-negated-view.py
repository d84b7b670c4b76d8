# Found by tensorhound in torch.nn.utils.rnn.pad_sequence (torch 2.16.0+cu132): is wrong on a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.utils.rnn

def call(sequences_0, sequences_1):
    return torch.nn.utils.rnn.pad_sequence([sequences_0, sequences_1])

sequences_0 = torch.tensor([1.0], dtype=torch.float32)
sequences_1 = torch.tensor([1.0], dtype=torch.float16)
want = call(sequences_0, sequences_1)
got = call(torch._neg_view(-sequences_0), torch._neg_view(-sequences_1))
message = "WRONG RESULT. Element [0, 1] of the result is -1, and should be 1. No rounding is involved. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[1], want.flatten()[1], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
