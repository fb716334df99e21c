"""Time and peak memory of one piece of work, in a process of its own."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from kit.pages import duration

MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss
CUT_SHORT = "time limit"
# A new process inherits its parent's peak, so a small one starts the command.
LAUNCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cut_short: bool

    def __str__(self) -> str:
        text = f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"
        return f"{text} (cut short)" if self.cut_short else text


def apart(function: Callable, *arguments: Any) -> Any:
    """In a fork, which has what this process has loaded and leaves no memory behind in it."""
    with ProcessPoolExecutor(1, get_context("fork")) as process:
        return process.submit(function, *arguments).result()


def call_cost(work: Callable[[], Any]) -> tuple[Cost, Any]:
    """For use inside `apart`. Short work is repeated, and its median taken."""
    times: list[float] = []
    while sum(times) < 0.4 and len(times) < 5:
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN  # a long bootstrap has a child
    peak = sum(resource.getrusage(each).ru_maxrss for each in processes) / MEGABYTE
    cut_short = any(CUT_SHORT in note for note in getattr(outcome, "notes", ()))
    return Cost(median(times), peak, cut_short), outcome


def command_cost(arguments: list[str], folder: Path) -> Cost:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "causalshift", *arguments]
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(f"causalshift {' '.join(arguments)} failed:\n{ended.stderr}")
    seconds, peak = map(float, ended.stdout.split())
    return Cost(seconds, peak / MEGABYTE, CUT_SHORT in ended.stderr)
