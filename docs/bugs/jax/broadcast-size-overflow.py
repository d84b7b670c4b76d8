# Found by tensorhound in jax.lax.broadcast (jax 0.10.2): SIGABRT in xla::ShapeUtil::MakeShape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import jax
jax.config.update("jax_enable_x64", True)
import jax.lax
try:
    jax.lax.broadcast(jax.numpy.array(1.0, jax.numpy.dtype("float32")), (2147483647, 2147483647))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "RET_CHECK failure" in repr(error): raise
    print("rejected:", error)
    jax.lax.broadcast(jax.numpy.array([[1.0]], jax.numpy.dtype("float32")), (2, 3))  # must still work
print("The bug is gone.")
