"""A plain interpreter that imports the library once, and runs each script in a fork of itself.

src/exec/script_host.h starts it, with the import as its argument. Nothing of the worker is loaded.
"""

import contextlib
import gc
import os
import runpy
import signal
import sys
import traceback

SCRIPT, CONTROL = "/proc/self/fd/3", 4


def run_script() -> None:
    try:
        runpy.run_path(SCRIPT, run_name="__main__")
    except Exception:
        # It has failed, and taking a large library apart would take longer than it did.
        traceback.print_exc()
        sys.stdout.flush()
        os._exit(1)


def main() -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    gc.disable()  # collecting takes a third of an import's time
    with contextlib.suppress(Exception):  # the script meets the error again
        exec(sys.argv.pop(), {})
    gc.freeze()
    gc.enable()
    while os.read(CONTROL, 1):
        sys.stdout.flush()
        pid = os.fork()
        if pid == 0:
            os.setpgid(0, 0)
            os.close(CONTROL)
            run_script()
            return
        # Not yet reaped, so the id is still the script's, and the group holds what it started.
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        os.write(CONTROL, os.waitpid(pid, 0)[1].to_bytes(4, sys.byteorder))


if __name__ == "__main__":
    main()
