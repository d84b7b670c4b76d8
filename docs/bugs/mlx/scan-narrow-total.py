import mlx.core as mx

got = mx.cumsum(mx.ones(512, mx.bfloat16))[-1]
assert got.item() == 512, got
