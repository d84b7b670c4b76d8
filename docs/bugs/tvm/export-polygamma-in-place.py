import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.clone().polygamma_(1)


x = torch.ones(2)
want = Model()(x)
program = torch.export.export(Model(), (x,)).run_decompositions()
torch.testing.assert_close(program.module()(x), want)
