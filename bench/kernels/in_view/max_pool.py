"""Max pooling with stride and padding, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, size, stride, padding):
        super().__init__()
        self.size, self.stride, self.padding = size, stride, padding

    def forward(self, x):
        return F.max_pool2d(x, self.size, self.stride, self.padding)


def get_inputs():
    return [torch.randn(2, 4, 16, 16)]


def get_init_inputs():
    return [3, 2, 1]


def draw_case(random):
    batch, channels, size, stride = (random.randint(1, 4) for _ in range(4))
    x = torch.randn(batch, channels, size + random.randint(0, 8), size + random.randint(0, 8))
    x = x * random.choice([0.1, 1, 50]) + random.choice([0, -10])
    return [size, stride, random.randint(0, size // 2)], [x]


# The kernel.

SOURCE = """
#include <math.h>
void pool(const float *x, float *out, long planes, long h, long w, long oh, long ow,
          long size, long stride, long pad) {
  for (long plane = 0; plane < planes; plane++)
    for (long i = 0; i < oh; i++)
      for (long j = 0; j < ow; j++) {
        long top = i * stride - pad, left = j * stride - pad;
        long bottom = fmin(top + size, h), right = fmin(left + size, w);
        float best = -INFINITY;
        for (long row = fmax(top, 0); row < bottom; row++)
          for (long column = fmax(left, 0); column < right; column++) {
            float value = x[(plane * h + row) * w + column];
            if (value > best || isnan(value)) best = value;
          }
        out[(plane * oh + i) * ow + j] = best;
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


def kernel(x, size, stride, pad):
    assert x.dtype == torch.float32
    assert x.dim() == 4
    assert x.numel() > 0
    assert all(isinstance(each, int) for each in (size, stride, pad))
    assert stride >= 1
    assert 0 <= 2 * pad <= size
    assert 1 <= size <= min(x.shape[2:]) + 2 * pad
    batch, channels, h, w = x.shape
    oh = (h + 2 * pad - size) // stride + 1
    ow = (w + 2 * pad - size) // stride + 1
    out = x.new_empty(batch, channels, oh, ow)
    call(LIBRARY.pool, x.contiguous(), out, batch * channels, h, w, oh, ow, size, stride, pad)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.size, self.stride, self.padding)
