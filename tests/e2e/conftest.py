import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENSORHOUND_BUILD", ROOT / "build"))
# Before any test imports ONNX Runtime or OpenVINO.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

# To show that the tests of the search do not pass by the luck of one seed.
SEED = os.environ.get("TENSORHOUND_TEST_SEED")
# For a real library, whose bugs change from release to release. A gap is still a failure.
CLEAN_OR_FINDINGS = (0, 1)

# It is wrong for a transposed input.
BAD = """import numpy as np

def op(x: np.ndarray):
    if x.dtype.kind != "f":
        raise TypeError("x must hold floats")
    return x.ravel(order="K").reshape(x.shape) * 2
"""
GOOD = BAD.replace('"K"', '"C"')


class Tensorhound:
    """Runs the built program in an empty folder, as a user would."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "tests/targets"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "XDG_CACHE_HOME": str(folder / "cache"),
            "PLANTED_LIBRARY": str(BUILD / "tests/libplanted.so"),
        }

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        command = [BUILD / "bin/tensorhound", *map(str, arguments)]
        if SEED and {"--calls", "--mutants"} & set(command) and "--seed" not in command:
            command += ["--seed", SEED]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, **streams
        )

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *arguments, status, stdin=""):
        with self.start(*arguments, stdin=subprocess.PIPE) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=600)
            finally:
                process.kill()
        assert process.returncode in (status if isinstance(status, tuple) else (status,)), stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, status):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def plain_python(self, script, cwd="/"):
        return subprocess.run(
            [sys.executable, script],
            cwd=cwd,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )


@pytest.fixture
def hound(tmp_path):
    return Tensorhound(tmp_path)


@pytest.fixture(scope="module")
def module_hound(tmp_path_factory):
    return Tensorhound(tmp_path_factory.mktemp("shared"))
