import tensorflow as tf

tf.linalg.tridiagonal_solve(
    tf.zeros((3, 1)), tf.zeros((0, 1)), transpose_rhs=True, perturb_singular=True
)
