"""Operators that misbehave in ways that must cost no more than one child."""

import contextlib
import os
import shutil
import signal
import socket
import time


def chatter(n: int):
    while n == 2:
        print("x" * 10000)


def quits(n: int):
    if n == 2:
        os._exit(0)


def glutton(n: int):
    if n == 2:
        return bytearray(4 << 30)
    return None


def orphan(n: int):
    if n == 2:
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(0.5)


def scribble(n: int):
    with open(os.environ["UNRULY_FILE"], "w") as file:
        file.write("changed")


def scratch(n: int):
    with open("here.txt", "w") as file:
        file.write("fine")


def dial(n: int):
    socket.create_connection(("127.0.0.1", int(os.environ["UNRULY_PORT"])), timeout=1).close()


def daemon(n: int):
    if os.fork() == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(60)


def stubborn(n: int):
    for each in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(each, signal.SIG_IGN)
    while n == 2:
        pass


def vandal(n: int):
    folder = os.path.dirname(os.environ["UNRULY_FILE"])
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.truncate(os.environ["UNRULY_FILE"], 0)
    with contextlib.suppress(OSError):
        os.rename(folder, folder + "-gone")


def hoarder(n: int):
    kept = []
    while n == 2:
        kept.append(b"x" * 200_000)
        time.sleep(0.01)
