"""The lines of an as-is finding's script that set `got` and `want`. The engine adds the rest."""

from __future__ import annotations

import os
from typing import Any

from ...real_models import Trial
from ...ways import shared_ways, ways_beside, ways_in


def _source_of(*names: str) -> list[str]:
    files = (*ways_beside(__file__, "session_ways", "model_ways"), *shared_ways("variation"))
    ways, needed = ways_in(files), list(names)
    for name in needed:
        needed += [each for each in ways[name]["needs"] if each not in needed]
    return [ways[name]["source"] for name in sorted(needed, key=lambda x: not ways[x]["is_import"])]


def definition_of(part: dict[str, Any]) -> list[str]:
    """Sets `model` and `feeds` to a part that was cut out, with weights drawn afresh."""
    lines = [*_source_of("model_of"), "random, feeds = numpy.random.default_rng(0), {}"]
    names = {}
    for at, each in enumerate(part["inputs"]):
        is_fed = each["role"] == "Input"
        names[-1 - at] = f"'x{at}'" if is_fed else f"w{at}"
        drawn = "random.uniform({:.4g}, {:.4g}, {})".format(*each["range"], each["shape"])
        lines.append(f"{f'feeds[{names[-1 - at]}]' if is_fed else f'w{at}'} = {drawn}.astype('f')")
    for at, each in enumerate(part["statements"]):
        names[at] = f"v{at}"
        lines.append(f"v{at} = " + each["source"].format(*(names[read] for read in each["inputs"])))
    return [*lines, f"model = model_of(feeds, [{', '.join(names[at] for at in part['outputs'])}])"]


def script(
    subject: dict[str, Any], feeds: str, level: str, trial: Trial, key: str, later: Any
) -> dict[str, Any]:
    """For a value of a later call, `later` has the number of calls and whether they are bold."""
    lines = _source_of("options_at", "session_on", *["varied"] * bool(later))
    found = "next(filter(os.path.exists, (os.path.join(each, {!r}) for each in sys.path)))"
    if "part" in subject:
        lines += definition_of(subject["part"])
    else:
        folder, name = os.path.split(subject["path"])
        lines += [
            f"path = {found.format(name)}",
            "model = onnx.load(path, load_external_data=False)",
        ]
        if subject["inputs"]:
            relative = os.path.relpath(subject["inputs"], folder)
            lines.append(f"given = numpy.load(os.path.join(os.path.dirname(path), {relative!r}))")
        lines += [
            "random = numpy.random.default_rng(0)",
            f"feeds = {feeds}",
            f"if {key!r} not in [each.name for each in model.graph.output]:",
            f"    model.graph.output.add().name = {key!r}",
        ]
    results = f"session.run([{key!r}], feeds)[0]"
    if later:
        new = f"{{name: varied(x, call, {later[1]}) for name, x in feeds.items()}}"
        results = f"[session.run([{key!r}], {new})[0] for call in range({later[0]})][-1]"
    setting = '"session.model_external_initializers_file_folder_path", os.path.dirname(path)'
    lines += [
        "def run(level, device):" + "  # It needs a device." * bool(trial["device"]),
        "    options = options_at(level)",
        *[f"    options.add_session_config_entry({setting})"] * ("part" not in subject),
        "    session = session_on(device, model.SerializeToString(), options)",
        f"    return {results}",
        f"want, got = run('unoptimized', 'cpu'), run({level!r}, {trial['device'] or 'cpu'!r})",
    ]
    return {"imports": ["numpy", "onnx", "os"], "lines": lines}
