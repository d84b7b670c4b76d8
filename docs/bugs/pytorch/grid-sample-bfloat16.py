import ctypes
import mmap

import torch

# The input starts right after a page that cannot be read, so the stray read segfaults.
block = mmap.mmap(-1, mmap.PAGESIZE + 2 * 65536)
ctypes.CDLL(None).mprotect(ctypes.byref(ctypes.c_char.from_buffer(block)), mmap.PAGESIZE, 0)
input = (
    torch.frombuffer(block, dtype=torch.bfloat16, offset=mmap.PAGESIZE)
    .view(1, 1, 1, 65536)
    .fill_(1.0)
)
grid = torch.full((1, 1, 1, 2), 0.8, dtype=torch.bfloat16)
torch.nn.functional.grid_sample(input, grid, padding_mode="border")
