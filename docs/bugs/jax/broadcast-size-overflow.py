import jax

jax.config.update("jax_enable_x64", True)
jax.lax.broadcast(jax.numpy.array(1.0, jax.numpy.dtype("float32")), (2147483647, 2147483647))
