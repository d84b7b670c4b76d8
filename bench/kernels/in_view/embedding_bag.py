"""Sums or means of bags of embeddings, with a padding index, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, rows, width, mean, padding):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(rows, width))
        self.mean, self.padding = mean, padding

    def forward(self, indices, offsets):
        mode = "mean" if self.mean else "sum"
        return F.embedding_bag(indices, self.weight, offsets, mode=mode, padding_idx=self.padding)


def get_inputs():
    return [torch.randint(50, (64,)), torch.arange(0, 64, 8)]


def get_init_inputs():
    return [50, 16, True, 0]


def draw_case(random):
    rows, count = random.choice([1, 4, 50]), random.choice([1, 6, 40])
    offsets = [0, *sorted(random.randint(0, count) for _ in range(random.randint(0, 5)))]
    options = [rows, random.choice([1, 5, 16]), random.random() < 0.5, random.randrange(rows)]
    return options, [torch.randint(rows, (count,)), torch.tensor(offsets)]


# The kernel.

SOURCE = """
void bags(const float *weight, const long *indices, const long *offsets, float *out,
          long count, long total, long width, long mean, long padding) {
  for (long bag = 0; bag < count; bag++) {
    long end = bag + 1 < count ? offsets[bag + 1] : total;
    long used = 0;
    float *sum = out + bag * width;
    for (long d = 0; d < width; d++) sum[d] = 0.0;
    for (long i = offsets[bag]; i < end; i++) {
      if (indices[i] == padding) continue;
      for (long d = 0; d < width; d++) sum[d] += weight[indices[i] * width + d];
      used += 1;
    }
    if (mean && used > 0)
      for (long d = 0; d < width; d++) sum[d] /= used;
  }
}
"""


def build():
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-O1", "-shared", "-fPIC", "-xc", "-", "-o", f"{folder}/kernel.so", "-lm"]
        subprocess.run(command, input=SOURCE, text=True, check=True)
        return ctypes.CDLL(f"{folder}/kernel.so")


def call(function, *arguments):
    types = {int: ctypes.c_long, float: ctypes.c_double}
    function(
        *(
            ctypes.c_void_p(a.data_ptr()) if torch.is_tensor(a) else types[type(a)](a)
            for a in arguments
        )
    )


LIBRARY = build()


def kernel(weight, indices, offsets, mean, padding):
    assert weight.dtype == torch.float32
    assert indices.dtype == offsets.dtype == torch.int64
    assert indices.dim() == offsets.dim() == 1
    assert len(offsets) > 0
    assert offsets[0] == 0
    assert (offsets.diff() >= 0).all()
    assert offsets[-1] <= len(indices)
    assert ((indices >= 0) & (indices < len(weight))).all()
    assert isinstance(padding, int)
    assert 0 <= padding < len(weight)
    out = weight.new_empty(len(offsets), weight.shape[1])
    tensors = weight.contiguous(), indices.contiguous(), offsets.contiguous(), out
    call(LIBRARY.bags, *tensors, len(offsets), len(indices), weight.shape[1], int(mean), padding)
    return out


class ModelNew(Model):
    def forward(self, indices, offsets):
        return kernel(self.weight, indices, offsets, self.mean, self.padding)
