import torch
import tvm
from tvm.relax.frontend.torch import from_exported_program


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.interpolate(x, size=4, mode="bilinear")


x = torch.full((1, 1, 2, 2), 0.1, dtype=torch.float64)
want = Model()(x)
module = from_exported_program(torch.export.export(Model(), (x,)))
machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
got = torch.tensor(machine["main"](tvm.runtime.tensor(x.numpy()))[0].numpy())
torch.testing.assert_close(got, want, rtol=1e-12, atol=0)
