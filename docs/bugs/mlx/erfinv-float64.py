import math

import mlx.core as mx

got = math.erf(mx.erfinv(mx.array([0.1], mx.float64)).item())
assert math.isclose(got, 0.1, rel_tol=1e-12), got
