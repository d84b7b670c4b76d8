# Found by tensorhound in torch._foreach_addcmul_ (torch 2.16.0+cu132): _foreach_addcmul_ under aot_eager: raises RuntimeError: Expected scalars to be on CPU, got meta instead.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0')

def call(x0, x1, x2, x3):
    v1 = torch._foreach_addcmul_((x1,), (x0,), (x2,), x3)[0]
    return [x0]

x0 = torch.tensor(1.0, dtype=torch.float32)
x1 = torch.tensor(1.0, dtype=torch.float32)
x2 = torch.tensor(1.0, dtype=torch.float32)
x3 = torch.tensor([1.0], dtype=torch.float32)
try:
    torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=False)(x0, x1, x2, x3)
except Exception as error:
    if type(error).__name__ != "BackendCompilerFailed": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
