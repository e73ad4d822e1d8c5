"""Forks the workers of an experiment that calls Python, whose threads would only take turns."""

import contextlib
import os
import signal
import sys
import threading
import warnings
from pathlib import Path

import numpy as np


def _has_foreign_threads() -> bool:
    """The library has this one, the main one that waits for it, and one that shows progress."""
    own = {str(threading.get_native_id()), str(os.getpid())}
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has just ended.
            if thread.name not in own and (thread / "comm").read_text() != "lapsrl-progress\n":
                return True
    return False


def fork() -> int:
    """As `os.fork`, or -1 where that is not safe: a copy of a thread's lock may stay held for ever."""
    if sys.platform != "linux":
        return -1
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of threads, which are checked for below.
            child = os.fork()
    except OSError:
        return -1
    if child == 0:
        np.random.seed()  # Or every worker would draw the same numbers.
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(line_buffering=True)  # A worker ends without flushing.
    elif _has_foreign_threads():  # Only now, as BLAS ends its own at a fork.
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return -1
    return child
