import mlx.core as mx

got = mx.grad(mx.grad(mx.tanh))(mx.array(100.0))
assert got.item() == 0, got
