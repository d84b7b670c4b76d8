"""Python runs this as it starts, since `tensorhound record` puts its folder on PYTHONPATH."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys


def main() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    # Loaded as the worker loads itself, since this interpreter may hold no tensorhound.
    name, package = "_tensorhound_worker", os.path.dirname(os.path.dirname(here))
    spec = importlib.util.spec_from_file_location(name, os.path.join(package, "__init__.py"))
    if spec and "TENSORHOUND_JOURNAL" in os.environ and sys.version_info >= (3, 8):
        sys.modules[name] = importlib.util.module_from_spec(spec)
        importlib.import_module(name + ".workload.imports").watch()
    hidden = importlib.machinery.PathFinder.find_spec(__name__)
    if hidden and hidden.loader:  # the interpreter's own, or the user's
        sys.modules[__name__] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules[__name__])


main()
