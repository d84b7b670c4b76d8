"""Finds other batch sizes and lengths on which a model runs, by trying them."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import torch

from .factory import run, tensors_in, with_tensors


class Growth(NamedTuple):
    """First axes of size `batch` grow by `rows`, and other axes of size `length` by `columns`."""

    batch: int = -1
    rows: int = 0
    length: int = -1
    columns: int = 0


def resized(x: Any, batch: int, rows: int, length: int, columns: int) -> Any:
    for axis, size in enumerate(x.shape):
        more = rows * (size == batch) if axis == 0 else columns * (size == length)
        extra = x.index_select(axis, torch.arange(more) % max(size, 1))
        x = torch.cat([x, extra.roll(1, -1)], axis)  # rolled, since equal rows would hide a mix-up
    return x


def growths_for(model: Any, inputs: Any, restore: Callable[[], None]) -> list[Growth]:
    """The first one changes nothing."""

    def works(growth: Growth) -> bool:
        try:
            with torch.no_grad():
                run(model, with_tensors(inputs, lambda x: resized(x, *growth)))
        except Exception:
            return False
        finally:
            restore()
        return True

    shape = next((x.shape for x in tensors_in(inputs) if x.dim()), None)
    if shape is None:
        return [Growth()]
    rows = int(works(Growth(shape[0], 1)))
    lengths = dict.fromkeys([*shape[1:2], *shape[1:][-1:]])
    # Strided layers may take only multiples.
    longer = (Growth(shape[0], rows, size, more) for size in lengths for more in (3, 8, 32))
    first = next(filter(works, longer), Growth(shape[0], rows))
    second = first._replace(rows=2 * first.rows, columns=2 * first.columns)
    if not first.rows and not first.columns:
        return [Growth()]
    return [Growth(), first, *filter(works, [second])]
