"""Review public models with `models --as-is`, beside a plain compile and run of each.

MODEL is a factory of real_models/nets.py, or an .onnx file. Both times include starting Python and
loading the model, and neither finds a compiler's cache warm.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path

import common

NETS = Path(__file__).resolve().parent / "real_models"
PLAIN_FACTORY = """
import sys, torch, nets
model, inputs = getattr(nets, sys.argv[1])()
args = () if isinstance(inputs, dict) else inputs if isinstance(inputs, tuple) else (inputs,)
torch.compile(model.eval())(*args, **(inputs if isinstance(inputs, dict) else {}))
"""
PLAIN_FILE = """
import os, sys, numpy
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
session.run(None, {
    x.name: numpy.ones([n if isinstance(n, int) else 2 for n in x.shape],
                       "int64" if "int64" in x.type else "float32")
    for x in session.get_inputs()})
"""


def plain_seconds(python: str, model: str) -> float:
    source = PLAIN_FILE if model.endswith(".onnx") else PLAIN_FACTORY
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "PYTHONPATH": str(NETS), "HF_HUB_OFFLINE": "1"}
        environment.update(TORCHINDUCTOR_CACHE_DIR=cache, TMPDIR=cache)
        started = time.monotonic()
        subprocess.run(
            [python, "-c", source, model], env=environment, check=True, capture_output=True
        )
        return time.monotonic() - started


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="holds the workspaces")
    parser.add_argument("models", nargs="+", metavar="MODEL")
    options = parser.parse_args()
    print("| Model | Plain | `--as-is` | Values judged | Findings | Not compared |")
    for model in options.models:
        subject = model if model.endswith(".onnx") else f"{NETS / 'nets.py'}:{model}"
        folder = options.keep / Path(model).name
        folder.mkdir(parents=True)
        plain, started = plain_seconds(options.python, model), time.monotonic()
        document = common.run(options, folder, "models", subject, "--as-is")
        seconds, modes = time.monotonic() - started, document["models"][0]["modes"]
        gaps = "; ".join(f"{mode['name']}: {gap}" for mode in modes for gap in mode["gaps"])
        print(
            f"| {Path(model).name} | {plain:.0f} s | {seconds:.0f} s "
            f"| {sum(mode['verdicts'] for mode in modes):,} "
            f"| {len(document['findings'] + document['pending'])} | {gaps} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
