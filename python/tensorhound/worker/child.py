"""The forked child: answers the engine's requests until it dies or is replaced."""

from __future__ import annotations

import ctypes
import gc
import importlib
import json
import os
import resource
import traceback
from typing import Any, NoReturn

from . import channel, definitions, examples, introspect, libs, names, observer, origins, syntax
from .coverage import LineWatch, own_paths
from .runner import Runner
from .tracing import Tracer


class Child:
    def __init__(
        self, memory: channel.SharedMemory, agent: ctypes.CDLL, settings: dict[str, Any]
    ) -> None:
        self._memory = memory
        self._agent = agent
        self._settings = settings

    def serve(self) -> NoReturn:
        try:
            os.setpgid(0, 0)
            _limit_memory(self._settings["memory_bytes"])
            _keep_freed_memory()
            gc.set_threshold(20_000)  # arguments are freed by their reference counts
            self._agent.tensorhound_watch_signals(
                ctypes.c_void_p(self._memory.crash_record_address)
            )
            covers = self._settings["covers"]
            lines = LineWatch(self._agent, own_paths(self._settings)) if covers else None
            runner = Runner(self._memory, self._settings, lines)
            while os.read(channel.DOORBELL, 16):
                self._answer(runner, Tracer(self._memory, self._agent, lines))
                self._agent.tensorhound_cover_new_objects()
                os.write(channel.DOORBELL, b"!")
        except BaseException:
            traceback.print_exc()
        os._exit(70)

    def _answer(self, runner: Runner, tracer: Tracer) -> None:
        header, *calls = self._memory.request_lines()
        request = json.loads(header)
        if "run" in request:
            runner.run(request["run"], calls, request["is_dry_run"])
        elif "observe" in request:
            tracer.follow_lines(self._settings["follows_lines"])
            observer.observe(self._memory, request, calls)
        elif "trace" in request:
            tracer.run_scripts(request, calls)
        else:
            try:
                reply = tracer.run_pytest(request) if "pytest" in request else self._look(request)
            except Exception as error:
                reply = {"error": names.explain(error)}
            self._memory.add_reply(reply)

    def _look(self, request: dict[str, Any]) -> dict[str, Any]:
        if "examples" in request:
            return self._record_examples(request)
        if "describe" in request:
            return introspect.describe(
                request["describe"], self._settings["imports"], request.get("reference", "")
            )
        if "extras" in request:
            return introspect.extras()
        if "origin_of" in request:
            return origins.describe(request["origin_of"], self._settings["imports"])
        if "file_of" in request:
            return {"file": origins.file_of(request["file_of"])}
        if "sources_of" in request:
            return origins.sources_of(request["sources_of"])
        if "definitions_in" in request:
            found = definitions.definitions_in(request["folder"], request["definitions_in"])
            return {"definitions": list(found)}
        if "framework" in request:
            adapter = libs.named(request["framework"] + " models")
            return introspect.set_up_for(adapter, self._settings["imports"])
        if "compiling" in request:
            adapter = libs.named(request["compiling"])
            set_up = introspect.set_up_for(adapter, self._settings["imports"])
            return {**set_up, "operators": adapter.named_operators()}
        if "patterns" in request:
            return {"patterns": libs.named(request["patterns"]).patterns()}
        if "real_model" in request:  # only this needs NumPy
            real_models = importlib.import_module(".real_models", __package__)
            return dict(real_models.answer(self._memory, request))
        if "import_model" in request:
            imports = importlib.import_module(".model_imports", __package__)
            return dict(imports.answer(self._memory, request))
        if "imports_of" in request:
            return syntax.imports_of(request["imports_of"], request["path"])
        if "outline" in request:
            adapter = libs.preferred()
            outline = syntax.outline(request["outline"], request["packages"], adapter.switches())
            outline["passing_scripts"] = adapter.passing_scripts()
            return {**outline, "library": introspect.library_facts(adapter)}
        if "functions_in" in request:
            return {path: syntax.functions_in(path) for path in request["functions_in"]}
        return introspect.survey(request["survey"])

    def _record_examples(self, request: dict[str, Any]) -> dict[str, Any]:
        """Each call is a reply of its own, so that it survives whatever the next line does."""
        api, report = request["examples"], self._memory.add_reply
        if request["from"] in ("script", "failing script"):
            is_of_examples = request["from"] == "script"
            examples.from_script(api, request["source"], request["path"], report, is_of_examples)
        elif request["from"] == "docs":
            examples.from_docs(api, report)
        else:
            examples.from_samples(api, report)
        return {}


def _keep_freed_memory() -> None:
    """Or each large result would be handed back to the kernel, and the next one faulted in anew."""
    trim_threshold, mmap_threshold = -1, -3
    tune = getattr(ctypes.CDLL(None), "mallopt", lambda *_: None)
    tune(trim_threshold, 64 << 20)
    tune(mmap_threshold, 16 << 20)


def _limit_memory(allowance: int) -> None:
    """Allow this much beyond what the import took. Reserved address space does not count."""
    with open("/proc/self/statm") as figures:
        in_use = int(figures.read().split()[5]) * resource.getpagesize()
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY or ceiling > in_use + allowance:
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + allowance, in_use + allowance))
