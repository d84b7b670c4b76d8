import math

import mlx.core as mx

got = mx.erf(mx.array(1e-4)).item()
assert math.isclose(got, math.erf(1e-4), rel_tol=1e-5), (got, math.erf(1e-4))
