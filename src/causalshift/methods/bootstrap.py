"""How often a finding comes back when the rows are drawn anew."""

import time
from dataclasses import dataclass, replace

import numpy as np

from causalshift.arrays import Bools, Floats, Ints
from causalshift.methods.contract import Method, Question
from causalshift.runtime.run import Run


@dataclass(frozen=True, eq=False)
class Resamples:
    """What each finished resample found. Shares are of these resamples."""

    dags: Bools  # [resample, cause, effect]
    groups: Ints  # [resample, variable, context]

    def __len__(self) -> int:
        return len(self.dags)

    def direction(self, cause: int, effect: int) -> float:
        return float(self.dags[:, cause, effect].mean())

    def presence(self, cause: int, effect: int) -> float:
        return float((self.dags[:, cause, effect] | self.dags[:, effect, cause]).mean())

    def apart(self, variable: int, context: int, others: list[int]) -> float:
        """The share in which the context's mechanism differs from that of one of the others."""
        groups = self.groups[:, variable]
        return float((groups[:, [context]] != groups[:, others]).mean())

    def same_partition(self, groups: Ints) -> Floats:
        """By variable."""
        return np.mean([(_leaders(each) == _leaders(groups)).all(1) for each in self.groups], 0)


def resample(method: Method, question: Question, count: int, run: Run) -> Resamples:
    """Ask the question of `count` resamples, or of as many as finish in time."""
    # Monotonic clocks differ between machines, so workers are told the time of day.
    stop_at = time.time() + run.deadline - time.monotonic()
    found = run.map("Resampling", _refit, (method, question, run.seed, stop_at), range(count))
    finished = [each for each in found if each is not None]
    return Resamples(
        dags=np.array([dag for dag, _ in finished]),
        groups=np.array([groups for _, groups in finished]),
    )


def _refit(shared: tuple[Method, Question, int, float], number: int) -> tuple[Bools, Ints] | None:
    method, question, seed, stop_at = shared
    run = Run(seed, deadline=time.monotonic() + stop_at - time.time())
    if run.out_of_time():
        return None
    table = question.table.resample(np.random.default_rng([seed, number]))
    finding = method.fit(replace(question, table=table), run)
    return None if run.out_of_time() else (finding.dag, finding.groups)


def _leaders(groups: Ints) -> Ints:
    """Each group is labelled by its first context, so that equal partitions have equal labels."""
    return (groups[:, :, None] == groups[:, None, :]).argmax(axis=2)
