import mlx.core as mx

got = mx.grad(lambda x: x**0)(mx.array(0.0))
assert got.item() == 0, got
