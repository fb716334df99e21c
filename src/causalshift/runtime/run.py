"""What every long computation is handed: a seed, workers, a deadline and a progress sink."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")

Progress = Callable[[str, int, int], None]  # stage, tasks done, tasks in this stage

BATCH_SECONDS = 0.1  # about how often the clock is read under a time limit


class Workers(Protocol):
    def map(
        self,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        on_done: Callable[[int], None],
    ) -> list[Answer]:
        """`task(shared, item)` for each item, in order. `shared` reaches each worker once."""


class Serial:
    def map(
        self,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        on_done: Callable[[int], None],
    ) -> list[Answer]:
        answers = []
        for item in items:
            answers.append(task(shared, item))
            on_done(len(answers))
        return answers


@dataclass(frozen=True)
class Run:
    seed: int = 0
    workers: Workers = field(default_factory=Serial)
    deadline: float = math.inf  # on the clock of time.monotonic
    progress: Progress = lambda stage, done, total: None

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def map(
        self,
        stage: str,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
    ) -> list[Answer]:
        """`task(shared, item)` for each item, on the workers. The task is a pure function."""
        return self.workers.map(
            task, shared, items, lambda done: self.progress(stage, done, len(items))
        )

    def map_in_time(
        self,
        stage: str,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
    ) -> list[Answer]:
        """As `map`, but only the first answers come back if the deadline passes."""
        if self.deadline == math.inf:
            return self.map(stage, task, shared, items)
        answers: list[Answer] = []
        size = 2

        def report(done: int) -> None:
            self.progress(stage, len(answers) + done, len(items))

        while len(answers) < len(items) and not self.out_of_time():
            start = time.monotonic()
            answers += self.workers.map(
                task,
                shared,
                items[len(answers) : len(answers) + size],
                report,
            )
            size *= 2 if time.monotonic() - start < BATCH_SECONDS else 1
        return answers
