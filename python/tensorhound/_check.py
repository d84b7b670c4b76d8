"""check(): runs `tensorhound fuzz` on one function, from within a test."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence

from . import _engine, _importable
from .worker import examples as recorded
from .worker.given import GivenElements

__tracebackhide__ = True  # for pytest

_FATAL_KINDS = ("crash", "memory", "assert", "hang")
_DRAWS_OF_EXAMPLES = 4

# For the pytest plugin: arguments that replace those of each check, and what the checks covered.
overrides: dict[str, Any] = {}
listeners: list[Callable[[dict[str, Any]], None]] = []


def check(
    function: Any,
    reference: Any = None,
    examples: Iterable[Any] | Callable[[], Any] = (),
    time: float | str = 30,
    *,
    device: str = "",
    dtypes: Sequence[Any] = (),
    seed: int = 0,
    flags: Sequence[str] = (),
    contract: str = "",
    fail_on: str = "ordinary",
    weights: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Hunt for a bug in a function, a custom operator, an autograd.Function or a layer.

    Raises AssertionError with the first one, shrunk. That failure is stored, and the next check
    tries it first. Raises Error if the function could not be tested. `reference` takes the same
    arguments, and gives the right results. Each example is a tuple of arguments, a dict of named
    ones, or (args, kwargs); `examples` may also be a function that draws one. `time` is the most
    that it takes, in seconds or as for --time. `flags` go to `tensorhound fuzz`. `contract` holds
    the clauses that say where results may differ. `weights` gives the reference's name for a
    weight of the layer.

    A wrong result that needs rarer input than the tier `fail_on` only gives a warning. Returns
    what was covered, as `tensorhound fuzz --json` gives it for one API.
    """
    if "TENSORHOUND_JAIL_WRITABLE" in os.environ:
        return {}  # a worker is importing the script that has this call
    for name, value in (("function", function), ("reference", reference or check)):
        if not callable(value):
            raise TypeError(f"{name} must be callable, and is {type(value).__name__}")

    hunt = _Hunt(function, reference, sys._getframe(1).f_globals.get("__name__", ""), device)
    time, seed = overrides.get("time", time), overrides.get("seed", seed)
    options = ["--time", time if isinstance(time, str) else f"{time:f}s", "--seed", str(seed)]
    options += ["--inputs-on", str(device)] if device else []
    options += ["--dtypes", ",".join(map(str, dtypes))] if dtypes else []
    options += [] if any(each.startswith("--fail-on") for each in flags) else ["--fail-on", fail_on]
    options += [f"--weights={own}={theirs}" for own, theirs in (weights or {}).items()]
    drawn = [examples() for _ in range(_DRAWS_OF_EXAMPLES)] if callable(examples) else examples
    options += [*hunt.flags_for(list(drawn)), *hunt.flags_to_state(contract), *flags]

    report = hunt.fuzz(options)
    failures = _failures_in(report)
    if failures:
        raise AssertionError("\n\n".join(_describe(each, hunt.workspace) for each in failures))
    gaps = [f"{each['target']}: {each['cause']}" for each in report["gaps"] if each["fails"]]
    if gaps:
        raise _error("\n".join(gaps))
    for each in filter(_is_news, report["findings"]):
        described = _describe(each, hunt.workspace)
        warnings.warn(f"on {each['tier']} input only, {described}", stacklevel=2)
    covered = dict(report["apis"][0]) if report["apis"] else {}
    for listener in listeners if covered else ():
        listener(covered)
    return covered


class _Hunt:
    """Each pair of a function and a reference has a workspace of its own."""

    def __init__(self, function: Any, reference: Any, caller: str, device: str) -> None:
        given = {"function": function, "reference": reference}
        values = {
            key: _importable.callee_of(each) for key, each in given.items() if each is not None
        }
        places = {key: _importable.place_of(value) for key, value in values.items()}
        unnamed = {key: values[key] for key, place in places.items() if place is None}

        self.workspace = _workspace_for(function, [places, device], bool(unnamed))
        homes = [_importable.home_of(value) for value in unnamed.values()]
        # Whatever has registered an operator, the caller has imported it.
        needs_caller = unnamed or any(place and not place.folder for place in places.values())
        modules = [
            *filter(None, map(_importable.module_of, [*homes, caller] if needs_caller else []))
        ]
        members = {
            key: _name_of(value) + "_reference" * (key == "reference")
            for key, value in unnamed.items()
        }
        if unnamed:
            by_name = {members[key]: value for key, value in unnamed.items()}
            _importable.stored(by_name, [name for name, _ in modules], self.workspace)
        named = {
            key: place or _importable.Place("checked", members[key], str(self.workspace))
            for key, place in places.items()
        }

        self.api = "{}.{}".format(*named["function"])
        self._folders = {
            *(folder for _, folder in modules),
            *(place.folder for place in named.values()),
        } - {""}
        self._flags = [f"--import={name}" for name in sorted({name for name, _ in modules})]
        self._flags += [f"--module-path={folder}" for folder in sorted(self._folders)]
        if reference is not None:
            self._flags += ["--reference={}:{}".format(*named["reference"]), "--invalid-share=0"]
            self._flags += ["--own-work"]

    def flags_for(self, examples: list[Any]) -> list[str]:
        if not examples:
            return []
        encode = GivenElements().encode
        calls = [recorded.encode_stages(self.api, _stages_of(each), encode) for each in examples]
        # With their elements they may be too long for a file of examples, so a script reads them.
        path, payload = self.workspace / "examples.py", json.dumps(calls).encode()
        path.with_suffix(".json").write_bytes(payload)
        lines = [
            f"# The examples of a check, with the digest {hashlib.sha256(payload).hexdigest()}.",
            "import json, pathlib",
            'for call in json.loads(pathlib.Path(__file__).with_suffix(".json").read_bytes()):',
            "    _tensorhound_report(call)",
        ]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return [f"--examples={path}"]

    def flags_to_state(self, clauses: str) -> list[str]:
        if not clauses:
            return []
        path = self.workspace / "contract.rules"
        path.write_text(f"contract {json.dumps(self.api)}\n{clauses}\n", encoding="utf-8")
        return [f"--rules={path}"]

    def fuzz(self, options: list[str]) -> Any:
        settings = ["--fail-fast", "--stop-when-swept", "--allow-side-effects", "--no-coverage"]
        settings += [] if any(each.startswith("--jobs") for each in options) else ["--jobs=1"]
        return self.run("fuzz", self.api, *settings, *self._flags, *options)

    def run(self, *arguments: str) -> Any:
        command = [_engine.find_program(), *arguments, "--json", f"--config={os.devnull}"]
        command += [f"--python={sys.executable}", f"--workspace={self.workspace}"]
        # A script only has a line for the folders that its interpreter does not search already.
        others = [each for each in map(os.path.realpath, sys.path) if each not in self._folders]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(others)}
        result = subprocess.run(
            command,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        report = json.loads(result.stdout) if result.stdout else {}
        if not report or (report["interrupted"] and not report["findings"]):
            raise _error(result.stderr.rpartition("tensorhound: ")[2].strip() or "interrupted")
        return report


_ADVICE = "\nIn a test, pass it as check(..., examples=[(first_argument, second_argument)])."


def _error(message: str) -> Exception:
    return _engine.Error(message + _ADVICE * ("--examples" in message))


def _name_of(value: Any) -> str:
    owner = getattr(value, "__self__", value)
    name = getattr(owner, "__name__", None) or getattr(owner, "_name", type(owner).__name__)
    return str(name) if str(name).isidentifier() else "function"


def _workspace_for(function: Any, identity: list[Any], is_unnamed: bool) -> Path:
    # Only its test, and its place in that, tell one closure or one layer from another.
    frame = sys._getframe(3)
    test = [os.environ.get("PYTEST_CURRENT_TEST"), frame.f_code.co_name, frame.f_lasti]
    places = [place and place[:2] for place in identity[0].values()]
    digest = hashlib.sha256(repr([places, identity[1:], is_unnamed and test]).encode()).hexdigest()
    root = Path(os.environ.get("TENSORHOUND_WORKSPACE", ".tensorhound")).resolve()
    folder = root / "checks" / f"{_name_of(function)}-{digest[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _stages_of(example: Any) -> list[Any]:
    if isinstance(example, dict):
        return [((), example)]
    if not isinstance(example, (tuple, list)):
        return [((example,), {})]
    is_pair = (
        len(example) == 2 and isinstance(example[0], (tuple, list)) and isinstance(example[1], dict)
    )
    init = getattr(example, "init", None)
    return [*([init] if init else []), tuple(example) if is_pair else (example, {})]


def _is_news(finding: Any) -> bool:
    """A loss of digits only counts where the reference keeps them."""
    is_lost = finding["severity"] == "imprecise" and finding["oracle"] != "reference"
    return not finding["known"] and not is_lost


def _failures_in(report: Any) -> list[Any]:
    failures = [
        each
        for each in filter(_is_news, report["findings"])
        if each["fails"] or (each["kind"] in _FATAL_KINDS and each["tier"] != "misuse")
    ]
    return failures or [each for each in report["pending"] if not each["known"]]


def _describe(finding: Any, workspace: Path) -> str:
    lines = [f"{finding['api']}: {finding['title']}", finding["call"]]
    lines += [f"got  {finding['got']}", f"want {finding['want']}", finding["reason"]] * bool(
        finding["got"]
    )
    rate, where = finding["rate"], f"--workspace {shlex.quote(str(workspace))}"
    if rate["failures"] < rate["tries"]:
        lines += [f"It showed in {rate['failures']} of {rate['tries']} tries."]
    if finding["state"] == "pending":
        lines += ["No script has shown this in a new process yet."]
    if finding["unchecked"]:
        lines += ["An earlier check found this, and its script cannot tell whether it is fixed."]
        lines += [f"If it is, run: tensorhound findings --mark-fixed {finding['id']} {where}"]
    lines += [f"Its script is {finding['reproducer']}"]
    lines += [f"Run it again with: tensorhound replay {where}"]
    return "\n  ".join(filter(None, lines))
