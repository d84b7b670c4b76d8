import mlx.core as mx

signal = mx.array([0.8, 0.8], mx.float64)
got = mx.convolve(signal, mx.ones(1, mx.float64))
assert got.tolist() == signal.tolist(), (got.tolist(), signal.tolist())
