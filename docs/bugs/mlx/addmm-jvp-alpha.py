import mlx.core as mx

one = mx.ones((1, 1))
_, (got,) = mx.jvp(lambda b: mx.addmm(one, one, b, alpha=2.0), [one], [one])
assert got.item() == 2, got
