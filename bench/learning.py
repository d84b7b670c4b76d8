"""Learn a list of APIs from nothing, then judge the rules by calls that the learner did not see.

PyTorch's OpInfo samples and TensorFlow's doc examples are held back for that. An API whose calls
are then under 80% valid gets a second try, with those and with 20 s, and is not judged by them. The
folder gets the workspace, each API's figures, and the reason for each name that gave no valid call.
A run that was stopped goes on from what the folder holds.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import common

MEASURES = {
    "validity": "Fresh calls that were valid on the first try",
    "opinfo": "Valid OpInfo samples that the rules accept",
    "random": "Valid random calls that the rules accept",
    "docs": "Valid doc examples that the rules accept",
    "opinfo_errors": "OpInfo's error inputs that the rules reject",
    "near_misses": "Rejected near misses that the rules reject",
}


def learn(options: Any, name: str, *arguments: str) -> Any:
    path, peak = options.folder / f"{name}.json", 0.0
    with path.open("w") as output, path.with_suffix(".log").open("w") as log:
        command = common.command(options, options.folder / "workspace", "learn", *arguments)
        process = subprocess.Popen(command, stdout=output, stderr=log)
        while process.poll() is None:
            peak = max(peak, common.megabytes(process.pid, "VmHWM"))
            time.sleep(1)
    if process.returncode != 0:
        raise SystemExit(f"tensorhound ended with {process.returncode}; see {log.name}")
    return {**json.loads(path.read_text()), "peak_megabytes": peak}


def judge(options: Any, apis: list[str]) -> list[Any]:
    program = Path(options.tensorhound).with_name("learning_quality")
    command = [str(program), options.python, str(options.folder / "workspace")]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).resolve().parent)}
    jobs = int(options.jobs)
    with ThreadPoolExecutor(jobs) as pool:
        outputs = pool.map(
            lambda job: subprocess.check_output(command + apis[job::jobs], env=environment),
            range(min(jobs, len(apis))),
        )
    return [json.loads(line) for line in b"".join(outputs).splitlines()]


def validity(*results: Any) -> float:
    shares = (each["validity"] for each in results)
    return statistics.mean(float(share["right"] / max(1, share["all"])) for share in shares)


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("names", type=Path, help="a file with one API a line")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learn-time", default="10s", help="the most for one API")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    leads = "docs" if options.names.read_text().startswith("torch.") else "none"
    flags = ("--resume", "--learn-time", options.learn_time, "--start-from", leads)
    report = learn(options, "learn", f"@{options.names}", *flags)
    reasons = {each["name"]: each["reason"] for each in report["skipped"]}
    reasons.update({api["name"]: api["learning"]["problem"] for api in report["apis"]})
    learned = [api for api in report["apis"] if not reasons[api["name"]]]
    results = judge(options, [api["name"] for api in learned])
    print(f"{len(results)} have rules at first, with a mean validity of {validity(*results):.1%}.")

    stuck = [api["name"] for api in report["apis"] if reasons[api["name"]]]
    stuck += [result["api"] for result in results if validity(result) < 0.8]
    again = learn(options, "again", *stuck, "--learn-time", "20s")["apis"] if stuck else []
    reasons.update({api["name"]: api["learning"]["problem"] for api in again})
    results = [result for result in results if result["api"] not in stuck]
    for result in judge(options, [name for name in stuck if not reasons[name]]):
        results.append({**result, "opinfo": {}, "docs": {}, "opinfo_errors": {}})  # now seen
    (options.folder / "quality.jsonl").write_text("".join(json.dumps(x) + "\n" for x in results))
    for result in results:
        if result["validity"]["right"] == 0:
            reasons[result["api"]] = "no call from its rules was valid"
    results = [result for result in results if not reasons[result["api"]]]
    (options.folder / "without_valid_calls.tsv").write_text(
        "".join(f"{name}\t{reason}\n" for name, reason in sorted(reasons.items()) if reason)
    )

    timed = [api["learning"] for api in learned if api["learning"]["source"] == "learned"]
    seconds = statistics.median([each["seconds"] for each in timed] or [0])
    print(f"{len(results)} of {len(reasons)} names yield valid calls.")
    helped = [result for result in results if result["api"] in stuck]
    print(f"{len(helped)} of those needed a second try.")
    print(f"Median learning time of {len(timed)} APIs: {seconds:.2f} s.")
    print(f"Peak memory of the engine: {report['peak_megabytes']:.0f} MB.")
    for key, title in MEASURES.items():
        shares = [result[key] for result in results if result.get(key, {}).get("all")]
        if shares:
            mean = statistics.mean(share["right"] / share["all"] for share in shares)
            right, total = (sum(share[part] for share in shares) for part in ("right", "all"))
            pooled = f"{right / total:.1%} of {total:,}"
            print(f"{title}: mean {mean:.1%} over {len(shares)} APIs, {pooled}")


if __name__ == "__main__":
    main()
