# Found by tensorhound in torch.Tensor.mul_ (torch 2.16.0+cu132): view, block_diag, mul_ under aot_eager: raises RuntimeError: Expected !size_bytes_is_heap_allocated_ to be true, but got false. (Could this error message be improved? If so, please report an enhanceme.... Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0')

def compiled_part(v1, x0):
    v2 = torch.block_diag(v1)
    v3 = x0.mul_(1)
    return [v2]
def call(x0, *, part=compiled_part):
    v1 = x0.view(torch.float32)
    return part(v1, x0)

x0 = torch.full((2,), 1.0, dtype=torch.float32)
try:
    (lambda *xs, part=torch.compile(compiled_part, backend="aot_eager", fullgraph=True, dynamic=True): call(*xs, part=part))(x0)
except Exception as error:
    if type(error).__name__ != "BackendCompilerFailed": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
