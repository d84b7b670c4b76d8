# Found by tensorhound in torch.pow (torch 2.16.0+cu132): differs on fake tensors, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def on_fake_tensors(call):
    """Runs meta and fake kernels, which give shapes and dtypes without computing."""

    def run(*inputs):
        with torch._subclasses.FakeTensorMode(allow_fallback_kernels=False) as mode:
            return call(*map(mode.from_tensor, inputs))

    return run
def call(input, **options):
    return torch.pow(input, False, **options)

input = torch.tensor(True, dtype=torch.bool)
want = call(input)
got = on_fake_tensors(call)(input)
message = "WRONG RESULT. The real kernel gives `want`, and compilers trust the fake one."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
