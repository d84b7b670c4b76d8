"""Messages along weighted edges, normalised by degree and with self loops, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, loop):
        super().__init__()
        self.loop = loop

    def forward(self, x, edges, weights):
        dense = torch.eye(len(x), dtype=x.dtype) * self.loop
        dense = dense.index_put((edges[1], edges[0]), weights, accumulate=True)
        degree = dense.sum(1)
        scale = degree.rsqrt().masked_fill(degree == 0, 0.0)
        return (scale[:, None] * dense * scale) @ x


def get_inputs():
    return [torch.randn(32, 16), torch.randint(32, (2, 128)), torch.rand(128)]


def get_init_inputs():
    return [1.0]


def draw_case(random):
    nodes, count = random.choice([1, 4, 30]), random.choice([0, 1, 9, 80])
    x = torch.randn(nodes, random.choice([1, 5, 16])) * random.choice([0.1, 1, 50])
    weights = torch.rand(count) * random.choice([0.1, 1, 10])
    return [random.choice([0.0, 1.0, 2.0])], [x, torch.randint(nodes, (2, count)), weights]


# The kernel.

SOURCE = """
#include <math.h>
void gather(const float *x, const long *edges, const float *weights, double *scale, float *out,
            long nodes, long width, long count, double loop) {
  for (long n = 0; n < nodes; n++) scale[n] = loop;
  for (long e = 0; e < count; e++) scale[edges[count + e]] += weights[e];
  for (long n = 0; n < nodes; n++) {
    scale[n] = scale[n] > 0.0 ? 1.0 / sqrt(scale[n]) : 0.0;
    for (long d = 0; d < width; d++)
      out[n * width + d] = loop * scale[n] * scale[n] * x[n * width + d];
  }
  for (long e = 0; e < count; e++) {
    long from = edges[e], to = edges[count + e];
    double share = weights[e] * scale[from] * scale[to];
    for (long d = 0; d < width; d++) out[to * width + d] += share * x[from * width + d];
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


def kernel(x, edges, weights, loop):
    assert x.dtype == weights.dtype == torch.float32
    assert edges.dtype == torch.int64
    assert x.dim() == 2
    assert weights.dim() == 1
    assert edges.shape == (2, len(weights))
    assert ((edges >= 0) & (edges < len(x))).all()
    assert (weights >= 0).all()
    assert loop >= 0
    scale = torch.empty(x.shape[0], dtype=torch.float64)
    out = x.new_empty(x.shape)
    tensors = x.contiguous(), edges.contiguous(), weights.contiguous(), scale, out
    call(LIBRARY.gather, *tensors, x.shape[0], x.shape[1], len(weights), float(loop))
    return out


class ModelNew(Model):
    def forward(self, x, edges, weights):
        return kernel(x, edges, weights, self.loop)
