"""Compare public models with their exports to ONNX, as they are and with one wrong node.

MODEL is a factory of real_models/nets.py. The fault scales the weights of a node that the seed
picks by 1.02. The plain run loads both sides and calls each once.
"""

from __future__ import annotations

import ast
import importlib
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import common

NETS = Path(__file__).resolve().parent / "real_models"
PLAIN = """
import sys, nets, onnxruntime
model, inputs = getattr(nets, sys.argv[1])()
args, kwargs = ((), inputs) if isinstance(inputs, dict) else ((inputs,), {})
model.eval()(*args, **kwargs)
session = onnxruntime.InferenceSession(sys.argv[2])
tensors = [*args, *kwargs.values()]
session.run(None, {x.name: y.numpy() for x, y in zip(session.get_inputs(), tensors)})
"""


def export(name: str, path: Path) -> None:
    model, inputs = getattr(importlib.import_module("nets"), name)()
    args, kwargs = ((), inputs) if isinstance(inputs, dict) else ((inputs,), {})
    export_to_onnx = importlib.import_module("torch.onnx").export
    export_to_onnx(model.eval(), args, kwargs=kwargs, dynamo=True, verbose=False).save(path)


def plant(honest: Path, faulty: Path, seed: str) -> str:
    """Gives the module that the wrong node came from."""
    onnx: Any = importlib.import_module("onnx")
    model = onnx.load(honest)
    weights = {each.name: each for each in model.graph.initializer}
    kinds = ("Conv", "Gemm", "MatMul")
    nodes = [x for x in model.graph.node if x.op_type in kinds and x.input[1] in weights]
    node = random.Random(seed).choice(nodes)
    weight = weights[node.input[1]]
    scaled = onnx.numpy_helper.to_array(weight) * 1.02
    weight.CopyFrom(onnx.numpy_helper.from_array(scaled, weight.name))
    onnx.save(model, faulty)
    notes = {each.key: each.value for each in node.metadata_props}
    return str(ast.literal_eval(notes["pkg.torch.onnx.name_scopes"])[-2])


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="a new folder for the files and the workspaces")
    parser.add_argument("models", nargs="+", metavar="MODEL")
    options = parser.parse_args()
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    sys.path.insert(0, str(NETS))
    print("| Model | Plain | Honest export | With the fault | Planted in | `where` |")
    for name in options.models:
        folder = options.keep / name
        folder.mkdir(parents=True)
        honest, faulty = folder / "honest.onnx", folder / "faulty.onnx"
        export(name, honest)
        planted = plant(honest, faulty, options.seed + name)
        started = time.monotonic()
        environment = {**os.environ, "PYTHONPATH": str(NETS), "HF_HUB_OFFLINE": "1"}
        plain = [options.python, "-c", PLAIN, name, str(honest)]
        subprocess.run(plain, env=environment, check=True, capture_output=True)
        cells = [name, f"{time.monotonic() - started:.0f} s"]
        for file in (honest, faulty):
            started = time.monotonic()
            sides = f"{NETS / 'nets.py'}:{name}", str(file)
            document = common.run(options, folder / file.stem, "compare", *sides)
            result = document["models"][0]["modes"][0]["result"]
            cells.append(f"{result}, {time.monotonic() - started:.0f} s")
        named = ", ".join(each["where"] for each in document["findings"])
        print("|", " | ".join([*cells, planted, named]), "|", flush=True)


if __name__ == "__main__":
    main()
