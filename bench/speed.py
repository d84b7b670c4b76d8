"""Calls, comparisons and basic blocks beside PyTorch's OpInfo; then scaling and memory."""

from __future__ import annotations

import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import common

HERE = Path(__file__).resolve().parent
OPERATORS = "add bmm addmm gather index_select topk cumsum amax clamp flip tril remainder"
APIS = [f"torch.{name}" for name in OPERATORS.split()]
# Confirming a finding takes seconds, and would decide a short comparison by chance.
QUIET_APIS = ["torch.topk", "torch.cumsum", "torch.flip", "torch.bmm"]


def ask_opinfo(options: Any, *names: str) -> Any:
    return json.loads(subprocess.check_output([options.python, HERE / "opinfo_rate.py", *names]))


def fuzz(options: Any, folder: Path, *flags: str) -> dict[str, Any]:
    report = common.run(options, folder, "fuzz", *APIS, *flags)
    return {api["name"]: api for api in report["apis"]}


def tensor_sizes(trace: Path) -> dict[str, list[int]]:
    sizes: dict[str, list[int]] = {api: [] for api in APIS}
    for line in trace.read_text().splitlines():
        call = json.loads(line)
        for value in (*call["args"], *call["kwargs"].values()):
            if call["accepted"] and isinstance(value, dict) and "tensor" in value:
                sizes[call["api"]].append(math.prod(value["tensor"]["shape"]))
    return sizes


def rates(options: Any, folder: Path) -> None:
    opinfo = ask_opinfo(options, *OPERATORS.split())
    only_crashes = ("--oracles", "crash")
    tracing = ("--calls", "60000", "--search", "guided", "--trace", str(folder / "trace"))
    fuzz(options, folder, *only_crashes, *tracing)
    sizes = tensor_sizes(folder / "trace")
    mixes = [
        fuzz(options, folder, "--time", "60s", *flags)
        for flags in (only_crashes, (*only_crashes, "--invalid-share", "0"))
    ]
    print("Calls a second, and the median and largest size of a tensor")
    print("| Operator | Default | All valid | OpInfo | Bare loop | Sizes | OpInfo's |")
    cells = "| {} | {:,.0f} | {:,.0f} | {:,.0f} | {:,.0f} |"
    rows = []
    for api, peer in zip(APIS, opinfo.values()):
        default, valid = (mix.get(api, {"seconds": 0}) for mix in mixes)
        if not all(each["seconds"] for each in (default, valid)):
            print(f"| {api[6:]} | a run ended before its turn |")
            continue
        ours = [each["valid_calls"] / each["seconds"] for each in (default, valid)]
        ratios = (rate / peer["opinfo"] for rate in ours)
        rows.append([*ours, peer["opinfo"], peer["bare"], *ratios])
        print(
            cells.format(api[6:], *rows[-1]),
            f"{statistics.median(sizes[api]):.0f} / {max(sizes[api])} |",
            f"{peer['median_size']:.0f} / {peer['largest_size']} |",
        )
    medians = [statistics.median(column) for column in zip(*rows)]
    print(cells.format("median", *medians))
    print(f"Median ratio to OpInfo: {medians[4]:.1f} by default, {medians[5]:.1f} all valid")


def comparisons(options: Any, folder: Path) -> None:
    def rates_of(name: str, *flags: str) -> dict[str, tuple[float, float]]:
        return {
            api: (sum(each["comparisons"].values()) / seconds, each["valid_calls"] / seconds)
            for api, each in fuzz(options, folder / name, "--time", options.time, *flags).items()
            if (seconds := each["seconds"])
        }

    opinfo = ask_opinfo(options, *OPERATORS.split())
    columns = {
        "OpInfo": {f"torch.{name}": (each["compared"], 0.0) for name, each in opinfo.items()}
    }
    columns["Precision"] = rates_of("one", "--oracles", "precision", "--max-elements", "4096")
    columns["All oracles"] = rates_of("all")
    if options.other:
        options.tensorhound, own = options.other, options.tensorhound
        columns["All oracles, other build"] = rates_of("other")
        options.tensorhound = own
    print("Comparisons a second, and valid calls a second beside them")
    print("| Operator |", " | ".join(columns), "|")
    rows = {api[6:]: [column.get(api, (0, 0)) for column in columns.values()] for api in APIS}
    rows["median"] = [
        (
            statistics.median(made for made, _ in column),
            statistics.median(valid for _, valid in column),
        )
        for column in zip(*rows.values())
    ]
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{made:,.0f} ({valid:,.0f})" for made, valid in row), "|")


def blocks(options: Any, folder: Path) -> None:
    apis = random.Random(options.seed).sample(ask_opinfo(options), options.apis)
    program = Path(options.tensorhound).with_name("coverage_reach")
    command = [str(program), options.python, str(folder / "blocks"), options.seconds, *apis]
    result = json.loads(
        subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(HERE)})
    )
    seconds = statistics.mean(api["opinfo_seconds"] for api in result["apis"])
    print(
        f"Blocks of {len(result['apis'])} APIs, {options.seconds} s each (OpInfo: {seconds:.1f} s)"
    )
    for source, total in result["blocks"].items():
        ratio = statistics.median(api[source] / max(1, api["opinfo"]) for api in result["apis"])
        overall = total / result["blocks"]["opinfo"]
        print(f"{source:10}{total:9,}  {overall:.2f} times OpInfo; median API {ratio:.2f}")


def scaling(options: Any, folder: Path) -> None:
    calls = []
    for options.jobs in ("1", "2"):
        flags = ("--time", "30s", "--oracles", "crash")
        report = common.run(options, folder / options.jobs, "fuzz", *QUIET_APIS, *flags)
        calls.append(sum(api["calls"] for api in report["apis"]))
    print(
        f"{calls[0]:,} calls with one job, {calls[1]:,} with two: {calls[1] / calls[0]:.2f} times"
    )


def memory(options: Any, folder: Path) -> None:
    options.jobs = "1"
    command = common.command(options, folder, "fuzz", *APIS, "--time", "10m")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        for minute in range(1, 11):
            samples = []
            for _ in range(59):
                time.sleep(1)
                engine, *workers = map(common.megabytes, common.process_tree(process.pid))
                samples.append((engine, sum(workers)))
            engine, worker = (statistics.median(column) for column in zip(*samples))
            print(f"minute {minute}: engine {engine:.0f} MB, worker {worker:.0f} MB", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (rates, comparisons, blocks, scaling, memory)}
    parser = common.argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--apis", type=int, default=50, help="for blocks")
    parser.add_argument("--seconds", default="2", help="for blocks, of each search on each API")
    parser.add_argument("--time", default="2m", help="for comparisons, of each run")
    parser.add_argument("--other", help="for comparisons, another build of tensorhound")
    options = parser.parse_args()
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            os.sched_setaffinity(0, {min(cores)} if name not in ("scaling", "memory") else cores)
            parts[name](options, Path(folder))


if __name__ == "__main__":
    main()
