"""A package with a fault in one branch of one function."""

from .shapes import area, perimeter, scale

__all__ = ["area", "perimeter", "scale"]
