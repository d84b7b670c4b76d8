"""One step of AdamW, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, rate, beta1, beta2, eps, decay, step):
        super().__init__()
        self.options = (rate, beta1, beta2, eps, decay, step)

    def forward(self, p, g, m, v):
        rate, beta1, beta2, eps, decay, step = self.options
        m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
        update = m / (1 - beta1**step) / ((v / (1 - beta2**step)).sqrt() + eps)
        return p * (1 - rate * decay) - rate * update, m, v


def get_inputs():
    return [torch.randn(32, 32), torch.randn(32, 32), torch.randn(32, 32), torch.rand(32, 32)]


def get_init_inputs():
    return [0.01, 0.9, 0.999, 1e-8, 0.01, 10]


def draw_case(random):
    shape, scale = random.choice([(1,), (7,), (5, 13), (2, 3, 50)]), random.choice([1e-3, 1, 30])
    choices = [(0.01, 0.5), (0.5, 0.9), (0.9, 0.999), (1e-8, 1e-3), (0.0, 0.1), (1, 2, 1000)]
    p, g, m = (torch.randn(shape) * scale for _ in range(3))
    return [random.choice(each) for each in choices], [p, g, m, torch.rand(shape) * scale**2]


# The kernel.

SOURCE = """
#include <math.h>
void adamw(float *p, const float *g, float *m, float *v, long count, double rate,
           double beta1, double beta2, double eps, double decay, long step) {
  double first = 1.0 - pow(beta1, step);
  double second = 1.0 - pow(beta2, step);
  for (long i = 0; i < count; i++) {
    m[i] = beta1 * m[i] + (1.0 - beta1) * g[i];
    v[i] = beta2 * v[i] + (1.0 - beta2) * g[i] * g[i];
    double spread = sqrt(v[i] / second) + eps;
    p[i] *= 1.0 - rate * decay;
    p[i] -= rate * m[i] / first / spread;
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


def kernel(p, g, m, v, rate, beta1, beta2, eps, decay, step):
    assert p.dtype == g.dtype == m.dtype == v.dtype == torch.float32
    assert p.shape == g.shape == m.shape == v.shape
    assert (v >= 0).all()
    assert 0 <= beta1 < 1
    assert 0 <= beta2 < 1
    assert eps > 0
    assert step >= 1
    p, m, v = p.contiguous().clone(), m.contiguous().clone(), v.contiguous().clone()
    options = map(float, (rate, beta1, beta2, eps, decay))
    call(LIBRARY.adamw, p, g.contiguous(), m, v, p.numel(), *options, step)
    return p, m, v


class ModelNew(Model):
    def forward(self, p, g, m, v):
        return kernel(p, g, m, v, *self.options)
