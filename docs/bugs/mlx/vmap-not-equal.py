import mlx.core as mx

got = mx.vmap(lambda row: mx.not_equal(1, row))(mx.ones((3, 2)))
assert got.shape == (3, 2), got.shape
