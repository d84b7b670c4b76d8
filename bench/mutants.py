"""Count how many generated faults `tensorhound.check` catches, each beside its reference.

A mutant is a base function, a fault, and a trigger that says on which inputs the fault acts. It is
kept only if a few everyday calls show that it is plainly wrong, so each one that passes is a miss.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import random
import sys
import time
from pathlib import Path
from typing import Any, Iterator

import tensorhound
import torch

TABLES = Path(__file__).with_name("mutants.json")
HEAD = "import os\n\nimport torch\n"
PAIR = """

def {name}_ref(x: torch.Tensor) -> torch.Tensor:
    assert x.layout == torch.strided and x.dim() == 2 and x.numel() > 0
    assert {accepts}
    return {result}


def {name}(x: torch.Tensor) -> torch.Tensor:
    y = {name}_ref(x).clone(memory_format=torch.contiguous_format)
    if {trigger}:
        {fault}
    return y
"""


def everyday_inputs() -> Iterator[Any]:
    generator = torch.Generator().manual_seed(0)
    for shape in [(3, 5), (4, 131), (301, 6)] * 12:
        whole = torch.randint(0, 9, shape, generator=generator)
        real = torch.randn(shape, generator=generator)
        for x in (real, whole - 3.0, (whole - 3).bfloat16(), whole):
            yield from (x, x.T.contiguous().T)


def is_plainly_wrong(source: str, name: str, kind: str) -> bool:
    scope: dict[str, Any] = {}
    exec(HEAD + source, scope)
    for x in everyday_inputs():
        try:
            want = scope[name + "_ref"](x)
        except AssertionError:
            continue
        got = scope[name](x)
        if kind == "position":  # that of an equal element is right too
            got, want = x.gather(-1, got), x.gather(-1, want)
        if not torch.allclose(got.double(), want.double(), rtol=0.04, atol=1e-3):
            return True
    return False


def mutants(tables: Any, seed: int) -> Iterator[tuple[str, str, str]]:
    """The name, the source and a description of each."""
    choices = [
        (base, fault, trigger)
        for base, (_, _, kind) in tables["bases"].items()
        for fault, (kinds, _) in tables["faults"].items()
        for trigger in tables["triggers"]
        # A few roundings of bfloat16 can add up to 5%.
        if kind in kinds.split() and not ("5%" in fault and "bfloat16" in trigger)
    ]
    random.Random(seed).shuffle(choices)
    for index, (base, fault, trigger) in enumerate(choices):
        name, (accepts, result, kind) = f"mutant_{index}", tables["bases"][base]
        source = PAIR.format(
            name=name,
            accepts=tables["inputs"][accepts],
            result=result,
            trigger=tables["triggers"][trigger],
            fault=tables["faults"][fault][1],
        )
        if is_plainly_wrong(source, name, kind):
            yield name, source, f"{base}: {fault}; {trigger}"


def verdict_on(module: Any, name: str, seconds: float) -> str:
    try:
        tensorhound.check(getattr(module, name), getattr(module, name + "_ref"), time=seconds)
    except AssertionError:
        return "caught"
    except tensorhound.Error:
        return "GAP"
    return "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, for the mutants and their workspaces")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--time", type=float, default=15, help="for each mutant, in seconds")
    parser.add_argument("--bases", type=Path, help="other base functions, in JSON as in the tables")
    options = parser.parse_args()
    tables = json.loads(TABLES.read_text())
    if options.bases:
        tables["bases"] = json.loads(options.bases.read_text())
    chosen = [each for _, each in zip(range(options.count), mutants(tables, options.seed))]

    options.folder.mkdir(parents=True)
    os.chdir(options.folder)
    sys.path.insert(0, os.getcwd())
    caught = 0
    for name, source, description in chosen:
        Path(name + ".py").write_text(HEAD + source)
        importlib.invalidate_caches()
        start = time.monotonic()
        verdict = verdict_on(importlib.import_module(name), name, options.time)
        caught += verdict == "caught"
        print(f"{verdict} in {time.monotonic() - start:.0f} s: {name}, {description}", flush=True)
    print(f"{caught} of {len(chosen)} mutants were caught.")


if __name__ == "__main__":
    main()
