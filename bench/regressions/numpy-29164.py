"""A product that is asked for in Fortran order has the same elements."""

import numpy as np

left, right = np.arange(18.0).reshape(3, 2, 3), np.arange(36.0).reshape(3, 3, 4)
assert np.array_equal(np.matmul(left, right, order="F"), np.einsum("bij,bjk->bik", left, right))
