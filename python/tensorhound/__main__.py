"""The `tensorhound` command that pip installs: hands over to the native program."""

import os
import sys

from ._engine import find_program


def main() -> None:
    # With no environment active, the one that this is installed in is the one meant.
    if "VIRTUAL_ENV" not in os.environ and "CONDA_PREFIX" not in os.environ:
        folders = [os.path.dirname(sys.executable), *os.get_exec_path()]
        os.environ["PATH"] = os.pathsep.join(folders)
    os.execv(find_program(), ["tensorhound", *sys.argv[1:]])


if __name__ == "__main__":
    main()
