"""Bilinear resizing of images, in C."""

import ctypes
import subprocess
import tempfile

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, height, width):
        super().__init__()
        self.height, self.width = height, width

    def forward(self, x):
        return F.interpolate(x, (self.height, self.width), mode="bilinear", align_corners=False)


def get_inputs():
    return [torch.randn(2, 3, 16, 16)]


def get_init_inputs():
    return [32, 32]


def draw_case(random):
    h, w, height, width = (random.choice([1, 2, 5, 8, 13]) for _ in range(4))
    x = torch.randn(random.randint(1, 2), random.randint(1, 3), h, w)
    return [height, width], [x * random.choice([0.1, 1, 255])]


# The kernel.

SOURCE = """
#include <math.h>
void resize(const float *x, float *out, long planes, long h, long w, long oh, long ow) {
  for (long plane = 0; plane < planes; plane++)
    for (long i = 0; i < oh; i++)
      for (long j = 0; j < ow; j++) {
        double y = fmax((double)h / oh * (i + 0.5) - 0.5, 0.0);
        double z = fmax((double)w / ow * (j + 0.5) - 0.5, 0.0);
        long top = floor(y), left = floor(z);
        long bottom = fmin(top + 1, h - 1), right = fmin(left + 1, w - 1);
        double down = y - top, across = z - left;
        const float *image = x + plane * h * w;
        double upper = image[top * w + left] * (1.0 - across) + image[top * w + right] * across;
        double lower = image[bottom * w + left] * (1.0 - across);
        lower += image[bottom * w + right] * across;
        out[(plane * oh + i) * ow + j] = upper * (1.0 - down) + lower * down;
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


def kernel(x, height, width):
    assert x.dtype == torch.float32
    assert x.dim() == 4
    assert x.numel() > 0
    assert height >= 1
    assert width >= 1
    batch, channels, h, w = x.shape
    out = x.new_empty(batch, channels, height, width)
    call(LIBRARY.resize, x.contiguous(), out, batch * channels, h, w, height, width)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.height, self.width)
