"""Long batches of small fits, which in threads would wait on each other for the GIL.

Each helper thread passes its items to a Python process of its own. That is no fork and does not
import the user's script, so it needs no main guard. What it fails to do, the thread does itself.
"""

import io
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import FunctionType
from typing import Any

from causalshift.runtime.blas import one_blas_thread
from causalshift.runtime.memory import available
from causalshift.runtime.run import Answer, Item, Run, Shared
from causalshift.runtime.threads import Threads

WORTH_STARTING = 2.0  # seconds of work left for each core; a process takes about one to start
BARE_PROCESS = 300e6  # bytes
COPIES = 5  # of what is shared, that a process holds as it works
_LIBRARIES = {"causalshift", "numpy", "pandas", *sys.stdlib_module_names}
_FAILURES = (EOFError, OSError, ValueError, pickle.PickleError)


def with_processes(run: Run) -> Run:
    """One thread has no use for them, and a cluster has its own. A frozen program has no Python."""
    if not isinstance(run.workers, Threads) or getattr(sys, "frozen", False):
        return run
    return replace(run, workers=Processes(run.workers, run.deadline))


@dataclass(frozen=True)
class Processes:
    threads: Threads
    deadline: float

    def map(
        self,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        on_done: Callable[[int], None],
    ) -> list[Answer]:
        caller, children = threading.get_ident(), _Children((task, shared))

        def work_on(shared: Shared, index: int) -> Answer:
            thread, began = threading.get_ident(), time.monotonic()
            if child := children.by_thread.get(thread):
                with suppress(*_FAILURES):
                    return child.ask(items[index])
            answer = task(shared, items[index])
            now, turns = time.monotonic(), (len(items) - 1 - index) // self.threads.count
            ahead = min((now - began) * turns, self.deadline - now)
            if ahead > WORTH_STARTING and thread != caller:
                children.start(thread)
            return answer

        try:
            return self.threads.map(work_on, shared, range(len(items)), on_done)
        finally:
            children.end()


class _Children:
    """One try for each thread. Together they take no more than half of the free memory."""

    def __init__(self, job: object) -> None:
        self.by_thread: dict[int, _Child | None] = {}
        self._job, self._room, self._lock = job, available() / 2, threading.Lock()

    @cached_property
    def _pickled(self) -> bytes:
        _OnlyLibraries(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(self._job)
        return file.getvalue()

    def start(self, thread: int) -> None:
        with self._lock, suppress(*_FAILURES, TypeError):
            if thread not in self.by_thread:
                self.by_thread[thread] = None
                self._room -= BARE_PROCESS + COPIES * len(self._pickled)
                if self._room > 0:
                    self.by_thread[thread] = _Child(self._pickled)

    def end(self) -> None:
        with self._lock:
            self._room = 0
            for child in filter(None, self.by_thread.values()):
                child.end()


class _OnlyLibraries(pickle.Pickler):
    """The user's own code stays here: to import it again would repeat whatever it does."""

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType) and (
            str(part.__module__).partition(".")[0] not in _LIBRARIES
        ):
            raise pickle.PicklingError(part)
        return NotImplemented


class _Child:
    def __init__(self, job: bytes) -> None:
        self._unsent = job
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )

    def ask(self, item: object) -> Any:
        try:
            self._process.stdin.writelines([self._unsent, pickle.dumps(item)])
            self._process.stdin.flush()
            self._unsent = b""
            return pickle.load(self._process.stdout)
        except BaseException:
            self.end()  # or a late answer could be taken for the next item's
            raise

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def serve() -> None:
    """The child's side. It ends at the first error, and when its parent has gone."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    task, shared = pickle.load(requests)
    with one_blas_thread():
        while True:
            answers.write(pickle.dumps(task(shared, pickle.load(requests))))
            answers.flush()
