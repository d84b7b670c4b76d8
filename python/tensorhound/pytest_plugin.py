"""Shows in pytest's summary what each `check` has covered, and sets their time and seed."""

from __future__ import annotations

import functools
from typing import Any, Iterator

import pytest

from . import _check

_PROPERTY = "tensorhound"


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("tensorhound")
    group.addoption("--tensorhound-time", metavar="DURATION", help="most time of each check, as 5m")
    group.addoption("--tensorhound-seed", type=int, metavar="N", help="seed of each check")


def pytest_configure(config: Any) -> None:
    given = {name: config.getoption(f"tensorhound_{name}") for name in ("time", "seed")}
    _check.overrides = {name: value for name, value in given.items() if value is not None}


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Iterator[None]:
    # A test's properties reach the summary from other processes too.
    _check.listeners.append(functools.partial(_note, item))
    yield
    _check.listeners.pop()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    passes = [
        (report.nodeid, text)
        for reports in terminalreporter.stats.values()
        for report in reports
        if getattr(report, "when", "") == "call"
        for name, text in report.user_properties
        if name == _PROPERTY
    ]
    if passes:
        terminalreporter.section("what tensorhound has covered")
    for test, text in passes:
        terminalreporter.line(f"{test}: {text}")


def _note(item: Any, covered: dict[str, Any]) -> None:
    levels, canaries = covered["sweep"]["levels"], covered["canaries"]
    has_gradients = any("gradient" in each for each in levels.get("implementation", ()))
    lines = [
        f"{covered['name']} passed {sum(covered['comparisons'].values()):,} comparisons, "
        f"{'with' if has_gradients else 'without'} gradients",
        *(
            f"{factor}s: {'; '.join(levels[factor])}"
            for factor in ("dtype", "length", "layout")
            if levels.get(factor)
        ),
        f"examples: {covered['examples']}",
        f"canaries: {canaries['caught']} of {canaries['planted']} caught",
        *(f"limit: {limit}" for limit in covered["limits"]),
    ]
    item.user_properties.append((_PROPERTY, "\n  ".join(lines)))
