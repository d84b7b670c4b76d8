"""A linear layer over packed four-bit weights with a scale for each group, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, group):
        super().__init__()
        self.group = group

    def forward(self, x, packed, scales):
        levels = torch.stack([packed & 15, packed >> 4], 2).flatten(1).to(x.dtype) - 8
        return x @ (levels * scales.repeat_interleave(self.group, 1)[:, : x.shape[1]]).T


def get_inputs():
    return [torch.randn(8, 64), torch.randint(256, (16, 32), dtype=torch.uint8), torch.rand(16, 4)]


def get_init_inputs():
    return [16]


def draw_case(random):
    m, n, k = random.choice([1, 5]), random.choice([1, 3, 16]), random.choice([2, 6, 32, 70])
    group = random.choice([1, 3, 16, 32])
    x = torch.randn(m, k) * random.choice([0.1, 1, 50])
    packed = torch.randint(256, (n, k // 2), dtype=torch.uint8)
    return [group], [x, packed, torch.rand(n, -(-k // group))]


# The kernel.

SOURCE = """
void linear(const float *x, const unsigned char *packed, const float *scales, float *out,
            long m, long n, long k, long group) {
  long groups = (k + group - 1) / group;
  for (long row = 0; row < m; row++)
    for (long column = 0; column < n; column++) {
      double total = 0.0;
      for (long g = 0; g < groups; g++) {
        long end = (g + 1) * group < k ? (g + 1) * group : k;
        double partial = 0.0;
        for (long i = g * group; i < end; i++) {
          int pair = packed[column * (k / 2) + i / 2];
          int level = i % 2 == 0 ? pair & 15 : pair >> 4;
          partial += (double)x[row * k + i] * (level - 8);
        }
        total += partial * scales[column * groups + g];
      }
      out[row * n + column] = total;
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


def kernel(x, packed, scales, group):
    assert x.dtype == scales.dtype == torch.float32
    assert packed.dtype == torch.uint8
    assert x.dim() == packed.dim() == 2
    assert x.shape[1] == 2 * packed.shape[1]
    assert group >= 1
    assert scales.shape == (packed.shape[0], -(-x.shape[1] // group))
    m, n, k = x.shape[0], packed.shape[0], x.shape[1]
    out = x.new_empty(m, n)
    tensors = x.contiguous(), packed.contiguous(), scales.contiguous(), out
    call(LIBRARY.linear, *tensors, m, n, k, group)
    return out


class ModelNew(Model):
    def forward(self, x, packed, scales):
        return kernel(x, packed, scales, self.group)
