"""What an adapter in another package builds on. docs/extending.md has an example.

Such a package cannot import this, since the library's interpreter need not hold tensorhound. Its
entry point is called with this module instead.
"""

from ..recipes import layout_of, recipe
from ..ways import shared_ways
from .base import Adapter
from .numpy.adapter import NUMPY_DTYPES, array_from_memory, encode_numpy

__all__ = [
    "NUMPY_DTYPES",
    "Adapter",
    "array_from_memory",
    "encode_numpy",
    "layout_of",
    "recipe",
    "shared_ways",
]
