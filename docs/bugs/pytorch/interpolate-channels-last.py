# Found by tensorhound in torch.nn.functional.interpolate (torch 2.16.0+cu132): depends on the memory layout. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input):
    return torch.nn.functional.interpolate(input, scale_factor=(1.0, 1.0, 2.1))

input = torch.tensor([1.0, 0.0, -1.0, 0.0, 0.0, -1.0, 0.0, 1.0], dtype=torch.float32).as_strided((1, 4, 1, 1, 2), (8, 1, 8, 8, 4), 0)
want = call(input.clone(memory_format=torch.contiguous_format))
got = call(input)
message = "WRONG RESULT. Element [0, 3, 0, 0, 2] of the result is 1, and should be 0. That is 1.97e+07 budgets of rounding, where an honest algorithm stays within 256. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[14]}\nwant {want.flatten()[14]}")
torch.testing.assert_close(got, want, rtol=0, atol=7.49e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
