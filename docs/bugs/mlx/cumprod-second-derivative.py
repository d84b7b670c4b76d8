import mlx.core as mx

gradient = mx.grad(lambda x: mx.cumprod(x).sum())
got = mx.grad(lambda x: gradient(x).sum())(mx.array([2.0, 0.0, 3.0]))
assert got.tolist() == [4, 6, 2], got
