"""Adds the library toyarray, and the device abacus."""

import os


def create(kit):
    import numpy
    import toyarray

    class ToyAdapter(kit.Adapter):
        own_ways = os.path.join(os.path.dirname(__file__), "ways.py")
        way_files = (*kit.shared_ways("common", "arrays"), own_ways)

        def facts(self):
            return {
                "name": "toyarray",
                "version": toyarray.__version__,
                "dtypes": ["int32", "float16", "float32", "float64"],
                "dialect": {
                    "import_line": "import numpy\nimport toyarray",
                    "dtype": '"{name}"',
                    "literal": "toyarray.Tensor({elements}, {dtype})",
                    "constant": "toyarray.Tensor(numpy.full({shape}, {element}), {dtype})",
                },
            }

        def dtype(self, name):
            return name

        def tensor(self, dtype, shape, address, size, view):
            array = kit.array_from_memory(numpy.dtype(dtype), shape, address, size, view)
            return toyarray.Tensor(array)

        def encode_own(self, value):
            return kit.encode_numpy(value.array) if isinstance(value, toyarray.Tensor) else None

    return ToyAdapter()


def on_abacus(call, device):
    def run(*inputs):
        for x in inputs:
            x.device = device
        return call(*inputs)

    return run


def convert_sloppily(program):
    """It forgets the sign of each result."""
    module = program.module()
    return lambda *inputs: [y.abs() for y in module(*inputs)]
