import torch
import tvm
from tvm.relax.frontend.torch import from_exported_program


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.interpolate(x, size=1, mode="bilinear", align_corners=True)


x = torch.ones(1, 1, 4, 4)
want = Model()(x)
module = from_exported_program(torch.export.export(Model(), (x,)))
machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
got = torch.tensor(machine["main"](tvm.runtime.tensor(x.numpy()))[0].numpy())
torch.testing.assert_close(got, want)
