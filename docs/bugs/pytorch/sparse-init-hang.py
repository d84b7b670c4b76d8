# nn.init.sparse_ loops over the columns of a huge empty matrix.
import torch

torch.nn.init.sparse_(torch.zeros(0, 2**28), 0.1)
