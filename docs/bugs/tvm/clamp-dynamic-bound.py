import torch
import tvm
from tvm.relax.frontend.torch import from_exported_program


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.pad(x, (1, 1), mode="replicate")


x = torch.ones(2, 4)
want = Model()(x)
sizes = {1: torch.export.Dim.AUTO}
module = from_exported_program(torch.export.export(Model(), (x,), dynamic_shapes=(sizes,)))
machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
got = torch.tensor(machine["main"](tvm.runtime.tensor(x.numpy()))[0].numpy())
torch.testing.assert_close(got, want)
