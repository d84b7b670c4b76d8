import mlx.core as mx

got = mx.vmap(lambda column: mx.expand_dims(column, (0, 1)), in_axes=1)(mx.ones((5, 2)))
assert got.shape == (2, 1, 1, 5), got.shape
