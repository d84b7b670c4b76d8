# Found by tensorhound in torch.nn.functional.grid_sample (torch 2.16.0+cu132): SIGSEGV in at::native::ApplyGridSample::forward, which reaches past the start of an input. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import mmap
import ctypes
import torch
import torch.nn.functional


def call(input, grid):
    return torch.nn.functional.grid_sample(input, grid, padding_mode="border")


def inputs():
    input = torch.full((1, 1, 1, 65536), 1.0, dtype=torch.bfloat16)
    grid = torch.full((1, 1, 1, 2), 0.8, dtype=torch.bfloat16)
    return [input, grid]


def fenced(call, side, slack):
    def place(x):
        assert x.device.type == "cpu"
        memory = fenced_memory(x.numel() * x.element_size(), side, slack)
        return torch.frombuffer(memory, dtype=x.dtype).view(x.shape).copy_(x)

    return lambda *inputs: call(*[place(x) if x.numel() else x for x in inputs])


def fenced_memory(size, side, slack):
    """A buffer that starts or ends at a page which cannot be touched."""
    page = mmap.PAGESIZE
    end = page * ((size + slack) // page + 2)
    block = mmap.mmap(-1, end + page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block))
    for offset in (0, end):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + offset), page, 0)
    start = page + slack if side == "start" else end - slack - size
    return memoryview(block)[start : start + size]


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


try:
    leaves(fenced(call, "start", 0)(*inputs()))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "INTERNAL ASSERT FAILED" in repr(error): raise
    print("rejected:", error)
    torch.nn.functional.grid_sample(torch.full((3, 1, 1, 1, 1), 1.0, dtype=torch.float32), torch.full((3, 1, 1, 1, 3), 1.0, dtype=torch.float32))  # must still work
print("The bug is gone.")
