# On fake tensors, logspace from a complex tensor has another dtype.
import torch
from torch._subclasses import FakeTensorMode

want = torch.logspace(torch.ones((), dtype=torch.cdouble), 1, 1)
with FakeTensorMode():
    assert torch.logspace(torch.ones((), dtype=torch.cdouble), 1, 1).dtype == want.dtype
