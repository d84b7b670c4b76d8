# Found by tensorhound in torch.einsum (torch 2.16.0+cu132): result.is_contiguous() INTERNAL ASSERT FAILED at Utils.cpp:22, please report a bug to PyTorch., under with_zeros. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "INTERNAL ASSERT FAILED" in repr(e) else 125))
import torch


def call(operands1, operands2, operands3, operands4, operands5, operands6, operands7):
    return torch.einsum("a,ba,ac,ab,de,bf,gh->cdfg", operands1, operands2, operands3, operands4, operands5, operands6, operands7)


def inputs():
    operands1 = torch.tensor([1.0], dtype=torch.float32)
    operands2 = torch.full((2, 1), 1.0, dtype=torch.float32)
    operands3 = torch.tensor([[1.0]], dtype=torch.float32)
    operands4 = torch.full((1, 2), 1.0, dtype=torch.float32)
    operands5 = torch.tensor([[1.0]], dtype=torch.float32)
    operands6 = torch.full((2, 1), 1.0, dtype=torch.float32)
    operands7 = torch.full((3, 1), 1.0, dtype=torch.float32)
    return [operands1, operands2, operands3, operands4, operands5, operands6, operands7]


def on_sparse(call, layout, count):
    def sparse(x):
        return x.to_sparse_csr() if layout == "csr" else x.to_sparse()

    return lambda *inputs: call(
        *[sparse(x) if i < count and is_real(x) else x for i, x in enumerate(inputs)]
    )


def is_real(x):
    return x.is_floating_point()


def with_zeros(call, count):
    """Zeroes two elements in five, in the real ones among the first so many inputs."""

    def thinned(x):
        return x * (torch.arange(x.numel()).view(x.shape) * 3 % 5 < 3) + 0

    def run(*inputs):
        xs = [thinned(x) if i < count and is_real(x) else x for i, x in enumerate(inputs)]
        return [y if y.layout == torch.strided else y.to_dense() for y in tensors_in(call(*xs))]

    return run


def tensors_in(result):
    return [y for y in leaves(result) if is_tensor(y)]


def leaves(result):
    """What a container, a dataclass or an iterator holds."""
    kind = type(result)
    if hasattr(kind, "__dataclass_fields__") or kind.__name__ == "SimpleNamespace":
        names = getattr(kind, "__dataclass_fields__", None) or getattr(result, "__dict__", ())
        items = [getattr(result, name, None) for name in names]
    elif hasattr(kind, "keys") and hasattr(kind, "items"):
        items = [item for _, item in result.items()]
    elif hasattr(kind, "__next__") or kind.__name__ == "deque":
        items = [item for _, item in zip(range(64), result)]
    elif isinstance(result, (list, tuple)):
        items = list(result)
    else:
        return [result]
    return [leaf for item in items for leaf in leaves(item)]


def is_tensor(value):
    return isinstance(value, torch.Tensor)


leaves(with_zeros(on_sparse(call, "coo", 8), 8)(*inputs()))
print("The bug is gone.")
