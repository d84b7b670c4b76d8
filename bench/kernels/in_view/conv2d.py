"""A direct convolution with stride and padding, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, inputs, outputs, size, stride, padding):
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding)
        self.stride, self.padding = stride, padding

    def forward(self, x):
        return self.conv(x)


def get_inputs():
    return [torch.randn(2, 4, 16, 16)]


def get_init_inputs():
    return [4, 8, 3, 1, 1]


def draw_case(random):
    batch, inputs, outputs, size, stride = (random.randint(1, 3) for _ in range(5))
    x = torch.randn(batch, inputs, size + random.randint(0, 8), size + random.randint(0, 8))
    return [inputs, outputs, size, stride, random.randint(0, 2)], [x * random.choice([0.1, 1, 50])]


# The kernel.

SOURCE = """
void conv(const float *x, const float *weight, const float *bias, float *out, long batch, long ci,
          long h, long w, long co, long oh, long ow, long size, long stride, long pad) {
  for (long plane = 0; plane < batch * co; plane++)
    for (long at = 0; at < oh * ow; at++) {
      long n = plane / co, o = plane % co;
      double sum = bias[o];
      for (long c = 0; c < ci; c++)
        for (long i = 0; i < size; i++)
          for (long j = 0; j < size; j++) {
            long row = at / ow * stride - pad + i, column = at % ow * stride - pad + j;
            if (row < 0 || row >= h || column < 0 || column >= w) continue;
            float tap = weight[((o * ci + c) * size + i) * size + j];
            sum += tap * x[((n * ci + c) * h + row) * w + column];
          }
      out[plane * oh * ow + at] = sum;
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


def kernel(x, weight, bias, stride, pad):
    assert x.dtype == weight.dtype == bias.dtype == torch.float32
    assert x.dim() == 4
    assert x.numel() > 0
    assert x.shape[1] == weight.shape[1]
    assert isinstance(stride, int)
    assert isinstance(pad, int)
    assert stride >= 1
    assert pad >= 0
    assert weight.shape[2] == weight.shape[3] <= min(x.shape[2:]) + 2 * pad
    size = weight.shape[2]
    oh, ow = ((extent + 2 * pad - size) // stride + 1 for extent in x.shape[2:])
    out = x.new_empty(x.shape[0], weight.shape[0], oh, ow)
    tensors = x.contiguous(), weight.contiguous(), bias.contiguous(), out
    call(LIBRARY.conv, *tensors, *x.shape, *out.shape[1:], size, stride, pad)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.conv.weight, self.conv.bias, self.stride, self.padding)
