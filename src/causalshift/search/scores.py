"""All that a graph search knows of the data: the cost of a child given its parents."""

from collections.abc import Callable, Iterable

from causalshift.arrays import Bools, Family, Parents
from causalshift.graphs.dags import parents_of
from causalshift.runtime.run import Run

LocalScore = Callable[[int, Parents], float]  # lower is better; pure, and safe to pickle


class Scores:
    """A local score with a memory, which computes what it lacks on the run's workers."""

    def __init__(self, score: LocalScore, variables: int, run: Run) -> None:
        self.score, self.run = score, run
        self.known: list[dict[Parents, float]] = [{} for _ in range(variables)]

    def __call__(self, child: int, parents: Parents) -> float:
        if parents not in self.known[child]:
            self.known[child][parents] = self.score(child, parents)
        return self.known[child][parents]

    def prepare(self, families: Iterable[Family], stage: str = "Scoring") -> int:
        """Score these families in parallel. Returns how many were new."""
        new = sorted({family for family in families if family[1] not in self.known[family[0]]})
        for (child, parents), cost in zip(new, self.run.map(stage, _cost, self.score, new), strict=True):
            self.known[child][parents] = cost
        return len(new)

    def total(self, dag: Bools) -> float:
        return sum(self(child, parents_of(dag, child)) for child in range(len(dag)))


def _cost(score: LocalScore, family: Family) -> float:
    return score(*family)
