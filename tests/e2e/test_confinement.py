"""What a worker may do beside its scratch folder, on this kernel and on older ones."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

# The kernel then enforces only what that version of Landlock has. Version 0 is none at all.
OLDER_LANDLOCK = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/syscall.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
  long (*usual)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  return number == SYS_landlock_create_ruleset && a == 0 ? %d : usual(number, a, b, c, d, e, f);
}
"""
LINUX_5_4 = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <seccomp.h>
int seccomp_notify_respond(int listener, struct seccomp_notif_resp* response) {
  int (*usual)(int, void*) = dlsym(RTLD_NEXT, "seccomp_notify_respond");
  return response->flags ? -1 : usual(listener, response);
}
"""


def pretend(hound, source):
    library = hound.folder / "shim.so"
    command = ["gcc", "-shared", "-fPIC", hound.write("shim.c", source), "-o", library]
    subprocess.run(command, check=True)
    hound.environment["LD_PRELOAD"] = str(library)


def run_in_a_worker(hound, statements, *flags):
    """They run as the module is imported, so the run ends with status 2 if they raise."""
    hound.write("mine.py", f"import os\n{statements}\ndef op(n: int):\n    return n\n")
    return hound.run("learn", "mine.op", "--import", "mine", *flags, status=0)


@pytest.fixture
def confined(hound):
    if "no Landlock" in run_in_a_worker(hound, "").stderr:
        pytest.skip("this kernel has no Landlock")
    return hound


@pytest.fixture
def shared_file():
    path = Path("/dev/shm", f"tensorhound-test-{uuid.uuid4().hex}")
    yield path
    path.unlink(missing_ok=True)


def test_another_programs_shared_memory_stays_as_it_is(confined, shared_file):
    shared_file.write_text("intact")
    harms = "os.remove, lambda p: open(p, 'w'), lambda p: open(p, 'r+').write('x')"
    harms += ", lambda p: os.truncate(p, 0)"
    run_in_a_worker(
        confined,
        f"for harm in ({harms}):\n"
        f"    try: harm({str(shared_file)!r})\n"
        "    except PermissionError: pass",
    )
    assert shared_file.read_text() == "intact"


def test_its_own_shared_memory_works_and_ends_with_it(confined, shared_file):
    run_in_a_worker(
        confined,
        "import multiprocessing\n"
        "with multiprocessing.Lock(): pass\n"
        f"path = {str(shared_file)!r}\n"
        "open(path, 'w').close(); os.remove(path)\n"
        "open(path, 'w').close(); open(path, 'a').close()",
    )
    assert not shared_file.exists()


def test_landlock_1_lets_a_file_move_between_its_own_folders_only(confined):
    pretend(confined, OLDER_LANDLOCK % 1)
    outside = confined.write("precious", "intact")
    run_in_a_worker(
        confined,
        "os.mkdir('staging'); open('staging/entry', 'w').close()\n"
        "os.replace('staging/entry', 'entry'); assert os.path.exists('entry')\n"
        f"for way in (('entry', {str(outside)!r}), ({str(outside)!r}, 'taken')):\n"
        "    try: os.replace(*way)\n"
        "    except OSError: pass",
    )
    assert outside.read_text() == "intact"


def test_without_landlock_only_what_sounds_unsafe_is_left_out(hound):
    pretend(hound, OLDER_LANDLOCK % 0)
    names = ("write_cache", "kill_ties", "set_diagonal", "early_exit")
    hound.write("mine.py", "".join(f"def {name}(n: int):\n    pass\n" for name in names))
    report = hound.json("fuzz", "mine", "--calls", 40, "--strict", status=2)
    reasons = {each["name"]: each["reason"] for each in report["skipped"]}
    assert sorted(reasons) == ["mine.kill_ties", "mine.write_cache"]
    assert all("this kernel cannot confine" in reason for reason in reasons.values())


def test_a_connect_that_cannot_go_on_is_refused_and_does_not_wait(hound):
    pretend(hound, LINUX_5_4 + OLDER_LANDLOCK % 0)
    run_in_a_worker(
        hound,
        "import signal, socket\n"
        "server = socket.socket(socket.AF_UNIX); server.bind('own'); server.listen()\n"
        "signal.alarm(10)\n"
        "assert socket.socket(socket.AF_UNIX).connect_ex('own') == 13\n"
        "signal.alarm(0)",
    )


def test_caches_that_the_environment_names_do_not_lead_outside(confined):
    names = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "MIOPEN_USER_DB_PATH")
    for name in (*names, "TORCH_EXTENSIONS_DIR"):
        (confined.folder / name).mkdir()
        confined.environment[name] = str(confined.folder / name)
    run_in_a_worker(
        confined,
        "assert not {'TORCHINDUCTOR_CACHE_DIR', 'TRITON_CACHE_DIR'} & set(os.environ)\n"
        "for name in ('MIOPEN_USER_DB_PATH', 'TORCH_EXTENSIONS_DIR'):\n"
        "    os.makedirs(os.environ[name] + '/entry', exist_ok=True)",
        *("--allow-write", "TORCH_EXTENSIONS_DIR", "--allow-write", "TORCHINDUCTOR_CACHE_DIR"),
    )
    assert (confined.folder / "TORCH_EXTENSIONS_DIR/entry").exists()


def test_a_file_may_hold_a_large_models_weights_but_not_fill_the_disk(hound):
    room = shutil.disk_usage(os.environ.get("TMPDIR", "/tmp")).free
    if room < 6 << 30:
        pytest.skip("there is too little room for such a file")
    run_in_a_worker(
        hound,
        "import resource\n"
        "open('weights', 'w').truncate(2 << 30)\n"
        f"assert 0 < resource.getrlimit(resource.RLIMIT_FSIZE)[0] < {room}",
    )
