# Found by tensorhound in jax.lax.ppermute (jax 0.10.2): <function LineWatch._on_call at 0x7f8020214f40> returned a result with an exception set. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "SystemError" in repr(e) else 125))
import jax
jax.config.update("jax_enable_x64", True)
import jax.lax
try:
    jax.lax.ppermute((jax.numpy.array([[0, 0, 0], [1, 0, 0], [1, 1, 1]], jax.numpy.dtype("int16")),), complex(0.5, 3), jax.numpy.full((4294967296, 0), 0.0, jax.numpy.dtype("float32")))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)) or "RET_CHECK failure" in repr(error): raise
    print("rejected:", error)
    sys.exit(125)  # it may be refusing every call
print("The bug is gone.")
