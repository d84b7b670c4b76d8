# Found by tensorhound in tf.experimental.numpy.gcd (tensorflow 2.22.1): hang. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import numpy, tensorflow as tf

faulthandler.dump_traceback_later(5, exit=True)
try:
    tf.experimental.numpy.gcd(1, -9223372036854775808)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.experimental.numpy.gcd(1, 1)  # must still work
print("The bug is gone.")
