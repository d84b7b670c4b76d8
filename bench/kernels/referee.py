"""Runs `tensorhound check` on the folder that mutate.py wrote, and counts its verdicts.

python bench/kernels/referee.py FOLDER [TASK...] [--time 15s] [--jobs 2]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/tensorhound"
CAUGHT = ("wrong", "crashes", "hangs")


def judge(task: Path, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as workspace:
        # A task's own file is no candidate.
        reference = shutil.copy(task / "correct.py", Path(workspace, "task.py"))
        command = [options.program, "check", reference, task, "--time", options.time]
        command += ["--python", sys.executable, "--workspace", workspace, "--json"]
        report = subprocess.run(command, capture_output=True, check=False).stdout
    task.with_suffix(".verdicts.json").write_bytes(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tasks", nargs="*", help="judge only these again")
    parser.add_argument("--time", default="15s")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--program", default=PROGRAM)
    options = parser.parse_args()
    folder = options.folder.resolve()
    tasks = sorted(each.parent for each in folder.glob("*/correct.py"))
    chosen = [task for task in tasks if task.name in options.tasks or not options.tasks]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda task: judge(task, options), chosen))

    rulings = {
        str(Path(each["file"]).relative_to(folder)): each
        for path in sorted(folder.glob("*.verdicts.json"))
        for each in json.loads(path.read_bytes())["candidates"]
    }
    peers = json.loads((folder / "peers.json").read_bytes())
    for kind, wanted in (("fault", CAUGHT), ("correct", ("passes",))):
        names = [name for name in rulings if Path(name).name.startswith(kind)]
        right = [name for name in names if rulings[name]["verdict"] in wanted]
        for name in sorted(set(names) - set(right)):
            print(name, rulings[name]["verdict"], rulings[name]["detail"], sep="\t")
        seconds = [rulings[name]["seconds"] for name in right] or [0]
        objections = {
            peer: sum(peers[name][peer] for name in names) for peer in ("kernelbench", "opcheck")
        }
        print(f"{kind}: {len(right)} of {len(names)} judged rightly; objections of {objections}")
        late = sum(each > float(options.time.rstrip("s")) for each in seconds)
        print(f"  median {statistics.median(seconds):.1f} s; {late} took over {options.time}")


if __name__ == "__main__":
    main()
