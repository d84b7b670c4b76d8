# hspmm with a dense out.
import torch

torch.hspmm(torch.ones(1, 1).to_sparse(), torch.ones(1, 1), out=torch.ones(()))
