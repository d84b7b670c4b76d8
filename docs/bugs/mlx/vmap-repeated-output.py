import mlx.core as mx

first, second = mx.vmap(lambda column: (column, column), in_axes=1)(mx.ones((3, 2)))
assert first.shape == second.shape == (2, 3), (first.shape, second.shape)
