# Found by tensorhound in torch.arange (torch 2.16.0+cu132): differs on fake tensors, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def on_fake_tensors(call):
    """Runs meta and fake kernels, which give shapes and dtypes without computing."""

    def run(*inputs):
        with torch._subclasses.FakeTensorMode(allow_fallback_kernels=False) as mode:
            return call(*map(mode.from_tensor, inputs))

    return run
def call():
    return torch.arange(3, 1, step=-9223372036854775808, dtype=torch.float16)

want = call()
got = on_fake_tensors(call)()
message = "WRONG RESULT. The real kernel gives `want`, and compilers trust the fake one."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
