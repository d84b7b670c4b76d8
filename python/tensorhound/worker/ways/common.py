"""Ways that are the same in every library, given the few basics that arrays.py shows."""

import ctypes
import importlib
import mmap
import sys
import warnings
from typing import Any

from .arrays import describe_tensor, elements, is_real, is_tensor, rebuilt, tensor_of, tracked
from .protocols import is_array, numpy_of


def leaves(result: Any) -> Any:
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


def with_others_fixed(call: Any, inputs: Any, which: int) -> Any:
    at = which % len(inputs)
    return lambda x: call(*inputs[:at], x, *inputs[at + 1 :])


def describe(value: Any) -> Any:
    """Its type, shape and numbers; a complex number counts as two."""
    if is_tensor(value):
        return describe_tensor(value)
    if isinstance(value, (bool, int, float)):
        return "Python " + type(value).__name__, [], [float(value)]
    own = as_own_tensor(value) if is_array(value) else None
    return ("", [], None) if own is None else describe_tensor(own)


def as_own_tensor(array: Any) -> Any:
    """None unless it is another library's, and NumPy can read it."""
    try:
        own = tensor_of(numpy_of(array).copy())
    except Exception:
        return None
    packages = {type(x).__module__.partition(".")[0] for x in (own, array)}
    return own if len(packages) == 2 else None


def in_a_row(x: Any, numbers: Any) -> Any:
    return rebuilt(x, numbers, [1] * (len(x.shape) - 1) + [len(numbers)])


def all_at_once(call: Any, count: int) -> Any:
    """One call on rows of this length, which repeat each input's elements."""
    return lambda *inputs: call(*[in_a_row(x, (elements(x) * count)[:count]) for x in inputs])


def one_by_one(call: Any, count: int) -> Any:
    """A call for each element of those rows."""

    def run(*inputs: Any) -> Any:
        rows = [(elements(x) * count)[:count] for x in inputs]
        columns = {repr(column): column for column in zip(*rows)}  # most come several times
        seen = {key: leaves(call(*map(in_a_row, inputs, zip(xs)))) for key, xs in columns.items()}
        results = [seen[repr(column)] for column in zip(*rows)]
        return [in_a_row(ys[0], [n for y in ys for n in elements(y)]) for ys in zip(*results)]

    return run


def finite_differences(loss: Any, up: float, down: float) -> Any:
    def at(inputs: Any, which: int, index: int, step: float) -> float:
        moved, numbers = list(inputs), elements(inputs[which])
        numbers[index] += step
        moved[which] = rebuilt(inputs[which], numbers, inputs[which].shape)
        return float(loss(*tracked(moved)))

    def slopes(inputs: Any, which: int) -> Any:
        places = range(len(elements(inputs[which])))
        rises = [at(inputs, which, i, up) - at(inputs, which, i, -down) for i in places]
        return rebuilt(inputs[which], [rise / (up + down) for rise in rises], inputs[which].shape)

    return lambda *inputs: [slopes(inputs, which) for which, x in enumerate(inputs) if is_real(x)]


def constant(call: Any, number: float) -> Any:
    return lambda *inputs: number


def row_by_row(call: Any) -> Any:
    """A call for each row of the first input, and of the others that have as many."""

    def run(*inputs: Any) -> Any:
        count = inputs[0].shape[0]
        cut = [
            [x[i : i + 1] if tuple(x.shape[:1]) == (count,) else x for x in inputs]
            for i in range(count)
        ]
        columns = zip(*[leaves(call(*row)) for row in cut])
        return [
            rebuilt(
                ys[0],
                [n for y in ys for n in elements(y)],
                (count * ys[0].shape[0], *ys[0].shape[1:]),
            )
            for ys in columns
        ]

    return run


def before_overflow(call: Any, back: int) -> Any:
    """The size of the last finite result as the one input grows, or of one a little before it."""

    def run(x: Any) -> float:
        sign = -1.0 if elements(x)[0] < 0 else 1.0

        def size_at(number: float) -> float:
            y = leaves(call(rebuilt(x, [sign * number], [1] * len(x.shape))))[0]
            return float(abs(elements(y)[0]))

        low, high = 1.0, 2.0
        while size_at(high) < float("inf") and high < 1e30:
            low, high = high, high * high
        for _ in range(64):
            middle = (low * high) ** 0.5
            low, high = (middle, high) if size_at(middle) < float("inf") else (low, middle)
        return (
            size_at(low * (1 - back * 1e-6))
            if size_at(high) == float("inf") and low < 1e30
            else 0.0
        )

    return run


def inputs_before(call: Any) -> Any:
    return lambda *inputs: inputs


def inputs_after(call: Any) -> Any:
    return lambda *inputs: (call(*inputs), inputs)[1]


def never(call: Any) -> Any:
    return lambda *inputs: False


def count_of_warnings(call: Any) -> Any:
    def run(*inputs: Any) -> int:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            call(*inputs)
        return len(caught)

    return run


def functions_used(call: Any, left_out: str) -> Any:
    """The innermost one that computes the result from the inputs, and all that get an input."""

    def run(*inputs: Any) -> Any:
        given, used, returned = {}, {}, []  # type: ignore[var-annotated]

        def watch(frame: Any, event: str, value: Any) -> None:
            module = str(frame.f_globals.get("__name__"))
            if module.partition(".")[0] in (left_out, __name__, "_tensorhound_call"):
                return
            name = f"{module}.{frame.f_code.co_name}:{frame.f_code.co_firstlineno}"
            if event == "call":
                tensors = [x for x in frame.f_locals.values() if is_tensor(x)]
                given[frame] = [any(x is each for each in inputs) for x in tensors]
                used.update({name: None} if any(given[frame]) else {})
            elif event == "return" and given.get(frame) and all(given[frame]):
                returned.append((name, value))

        sys.setprofile(watch)
        try:
            result = call(*inputs)
        finally:
            sys.setprofile(None)
        return [next(name for name, value in returned if value is result), *list(used)[:14]]

    return run


def on_added_device(call: Any, device: str, provider: str) -> Any:
    """The provider is another package's way, as module:function."""
    module, _, function = provider.partition(":")
    return getattr(importlib.import_module(module), function)(call, device)


def on_heap_of(call: Any, byte: int) -> Any:
    """Has malloc fill each new block with this byte."""

    def run(*inputs: Any) -> Any:
        libc = ctypes.CDLL(None)
        libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
        cached = list(map(libc.malloc, [*range(24, 1040, 16)] * 7))  # these would not be filled
        libc.mallopt(-6, 0x1FF - byte)  # M_PERTURB
        try:
            soil_caches(byte)
            return call(*inputs)
        finally:
            libc.mallopt(-6, 0)
            list(map(libc.free, cached))

    return run


def soil_caches(byte: int) -> None:
    """The library keeps no freed blocks of its own."""


def fenced_memory(size: int, side: str, slack: int) -> Any:
    """A buffer that starts or ends at a page which cannot be touched."""
    page = mmap.PAGESIZE
    end = page * ((size + slack) // page + 2)
    block = mmap.mmap(-1, end + page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block))
    for offset in (0, end):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + offset), page, 0)
    start = page + slack if side == "start" else end - slack - size
    return memoryview(block)[start : start + size]
