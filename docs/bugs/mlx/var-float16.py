import mlx.core as mx

got = mx.var(mx.array([-60, 60] * 35, mx.float16))
assert abs(got.item() - 3600) < 36, got
