# Found by tensorhound in torch.Tensor.to (torch 2.16.0+cu132): permute, div, transpose, matmul, softmax, to under inductor, by its pattern _sfdp_pattern_9: gives another result dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0', TORCHINDUCTOR_FX_GRAPH_CACHE='0', TORCHINDUCTOR_COMPILE_THREADS='1', TORCHINDUCTOR_VEC_ISA_OK='1', TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS='0')  # for a quick, fresh compile

def call(x0, x1, x2):
    v1 = x0.permute(0, 2, 1, 3)
    v2 = x1.permute(0, 2, 1, 3)
    v3 = x2.permute(0, 2, 1, 3)
    v4 = torch.div(v1, 0.66666)
    v5 = torch.transpose(v2, -2, -1)
    v6 = torch.matmul(v4, v5)
    v7 = torch.softmax(v6, dim=-1)
    v8 = v7.to(torch.float16)
    v9 = v3.to(torch.float16)
    v10 = torch.matmul(v8, v9)
    return [v10]

x0 = torch.full((1, 1, 2, 2), 1.0, dtype=torch.float32)
x1 = torch.full((2, 2, 1, 2), 1.0, dtype=torch.float32)
x2 = torch.full((2, 2, 2, 2), 1.0, dtype=torch.float32)
want = call(x0, x1, x2)[0]
got = torch.compile(call, fullgraph=True, dynamic=False)(x0, x1, x2)[0]
message = "WRONG RESULT. Eager mode gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
