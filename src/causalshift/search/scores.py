"""All that a graph search knows of the data: the cost of a child given its parents."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Self

from causalshift.arrays import Bools, Family, Parents
from causalshift.graphs.dags import families
from causalshift.runtime.run import Run

LocalScore = Callable[[int, Parents], float]  # lower is better; pure, and safe to pickle


class Scores:
    """A local score with a memory, which computes what it lacks on the run's workers."""

    def __init__(self, score: LocalScore, variables: int, run: Run) -> None:
        self.score, self.run = score, run
        self.known: list[dict[Parents, float]] = [{} for _ in range(variables)]
        self.cut_short = False

    def __call__(self, child: int, parents: Parents) -> float:
        if parents not in self.known[child]:
            self.known[child][parents] = self.score(child, parents)
        return self.known[child][parents]

    def prepare(self, wanted: Iterable[Family], stage: str = "Scoring") -> int:
        """Score these families in parallel, while there is time. Returns how many were new."""
        new = {family for family in wanted if family[1] not in self.known[family[0]]}
        queue = sorted(new, key=lambda family: (-len(family[1]), family))  # slow ones first
        costs = self.run.map_in_time(stage, _cost, self.score, queue) if queue else []
        for (child, parents), cost in zip(queue, costs, strict=False):
            self.known[child][parents] = cost
        self.cut_short |= len(costs) < len(queue)
        return len(costs)

    def aside(self) -> Self:
        """A copy whose memory grows apart from this one's."""
        other = copy(self)
        other.known = [dict(known) for known in self.known]
        return other

    def total(self, dag: Bools) -> float:
        return sum(self(*family) for family in families(dag))


def _cost(score: LocalScore, family: Family) -> float:
    return score(*family)


def joined(parents: Iterable[int], *more: int) -> Parents:
    return tuple(sorted({*parents, *more}))


def without(parents: Parents, gone: int) -> Parents:
    return tuple(parent for parent in parents if parent != gone)
