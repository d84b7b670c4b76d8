import mlx.core as mx

x = mx.array([[[1.0, 10.0]]])
weights = mx.array([1.0, 2.0, 3.0, 4.0]).reshape(2, 2, 1, 1)
want = mx.stack([mx.conv1d(x, w, groups=2) for w in weights])
got = mx.vmap(lambda w: mx.conv1d(x, w, groups=2))(weights)
assert got.tolist() == want.tolist(), (got.tolist(), want.tolist())
