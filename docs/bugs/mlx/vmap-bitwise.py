import mlx.core as mx

x = mx.arange(6).reshape(3, 2)
got = mx.vmap(lambda row: mx.bitwise_and(1, row))(x)
assert got.tolist() == [[0, 1], [0, 1], [0, 1]], got
