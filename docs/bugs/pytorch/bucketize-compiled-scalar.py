# Found by tensorhound in torch.bucketize (torch 2.16.0+cu132): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import functools
import torch

@functools.lru_cache(maxsize=1)
def compiled(call):
    """With fullgraph, PyTorch raises where it would otherwise run eagerly."""
    torch._dynamo.reset()
    options = {"compile_threads": 1, "cpp.vec_isa_ok": True}  # these only save time
    caches = {"fx_graph_cache", "cpp_cache_precompile_headers" if __name__ == "__main__" else ""}
    options.update(dict.fromkeys(caches.intersection(torch._inductor.list_options()), False))
    return torch.compile(call, fullgraph=True, dynamic=False, options=options)
def call(boundaries, **options):
    return torch.bucketize(-1, boundaries, **options)

boundaries = torch.tensor([1], dtype=torch.uint8)
want = call(boundaries)
got = compiled(call)(boundaries)
message = "WRONG RESULT. The result is 0, and should be 1. No rounding is involved. Eager mode gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
