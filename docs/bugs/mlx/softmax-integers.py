import mlx.core as mx

got = mx.softmax(mx.array([[1, 1], [1, 1]]), axis=0)
assert got.tolist() == [[0.5, 0.5], [0.5, 0.5]], got
