# Found by tensorhound in torch.Tensor.mul_ (torch 2.16.0+cu132): max_pool1d_with_indices, squeeze, mul_ under inductor, by its lowering prims._low_memory_max_pool_with_offsets.default: shares memory differently. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import os; os.environ.update(TORCH_COMPILE_DISABLE='0', TORCHDYNAMO_DISABLE='0', TORCHINDUCTOR_FX_GRAPH_CACHE='0', TORCHINDUCTOR_COMPILE_THREADS='1', TORCHINDUCTOR_VEC_ISA_OK='1', TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS='0')  # for a quick, fresh compile

def with_effects(results, *inputs):
    tensors = [*results, *inputs]
    return tensors + [torch.tensor(sum(torch._C._is_alias_of(y, z) for z in tensors)) for y in results]
def call(x0):
    v1 = torch.nn.functional.max_pool1d_with_indices(x0, (2,))[0]
    v2 = torch.squeeze(v1, 1)
    v3 = v1.mul_(1.0)
    return [v1, v2]

x0 = torch.full((2, 2), 1.0, dtype=torch.float32)
want = with_effects(call(x0), x0)[3]
x0 = torch.full((2, 2), 1.0, dtype=torch.float32)
got = with_effects(torch.compile(call, fullgraph=True, dynamic=True)(x0), x0)[3]
message = "WRONG RESULT. Result 3 is 1, and should be 2. No rounding is involved. It counts the inputs and results that lie in the memory of result 0. Eager mode gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
