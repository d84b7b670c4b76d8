import torch
import tvm
from tvm.relax.frontend.torch import from_exported_program


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.avg_pool3d(x, 2, divisor_override=1)


x = torch.ones(1, 1, 2, 2, 2)
want = Model()(x)
module = from_exported_program(torch.export.export(Model(), (x,)))
machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
got = torch.tensor(machine["main"](tvm.runtime.tensor(x.numpy()))[0].numpy())
torch.testing.assert_close(got, want)
