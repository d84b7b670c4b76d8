"""Which elements of a large result the engine gets to see."""

from typing import Any


def sampled_parts(flat: Any) -> Any:
    """All the elements, or of very many an even sample and the last ones."""
    count = flat.shape[0]
    return [flat] if count <= 2**18 else [flat[:: count // 2**16 | 1], flat[-4096:]]
