import mlx.core as mx

got = mx.grad(lambda value: mx.full((3,), value).sum())(mx.array(2.0))
assert got.item() == 3, got
