# Found by tensorhound in torch.as_strided_ (torch 2.16.0+cu132): transpose, as_strided_ under inductor: gives another result shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0', TORCHINDUCTOR_FX_GRAPH_CACHE='0', TORCHINDUCTOR_COMPILE_THREADS='1', TORCHINDUCTOR_VEC_ISA_OK='1', TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS='0')  # for a quick, fresh compile

def call(x0):
    v1 = torch.transpose(x0, 1, 1)
    v2 = torch.as_strided_(x0, (1, 1, 1), (1, 1, 1))
    return [v1]

x0 = torch.full((1, 1, 2), 1.0, dtype=torch.float32)
want = call(x0)[0]
x0 = torch.full((1, 1, 2), 1.0, dtype=torch.float32)
got = torch.compile(call, fullgraph=True, dynamic=False)(x0)[0]
message = "WRONG RESULT. Eager mode gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
