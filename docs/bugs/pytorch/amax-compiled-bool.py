# Under this back end, amax of booleans with keepdim=True has another shape.
import torch

f = lambda x: torch.amax(x, keepdim=True)
x = torch.tensor([True, True])
torch.testing.assert_close(torch.compile(f, backend="aot_eager_decomp_partition")(x), f(x))
