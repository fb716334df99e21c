"""PC on all rows, with the context as one more variable that has no parents (Huang et al. 2020)."""

from dataclasses import dataclass

import numpy as np

from causalshift.arrays import Bools
from causalshift.errors import InputError
from causalshift.graphs.dags import extension
from causalshift.independence.named import OF_INDEPENDENCE, Test, build, check
from causalshift.methods.contract import Finding, Question
from causalshift.methods.grounds import grounds
from causalshift.methods.pooling import learn
from causalshift.methods.shifts import Shifts, check_alpha
from causalshift.runtime.run import Run
from causalshift.search.colliders import SMALLEST_P


@dataclass(frozen=True)
class PooledPC:
    """Pooled PC.

    test: "kci" (low rank), "kci-exact", "fisher-z", an `Oracle`, or a function `(x, y, z)` of
        three arrays with a row an observation that returns the p-value of x ⟂ y | z.
    alpha: an edge goes when a test's p-value is above this.
    neighbours: a separating set of two or more is sought among this many of a variable's closest
        neighbours. By default 6, and all of them with an oracle.
    """

    test: Test = "kci"
    alpha: float = 0.01
    neighbours: int | None = None

    def __post_init__(self) -> None:
        check(self.test, OF_INDEPENDENCE)
        check_alpha(self.alpha)
        if not (self.neighbours is None or (type(self.neighbours) is int and self.neighbours > 0)):
            raise InputError(f"`neighbours` is {self.neighbours!r}. Give a whole number above 0.")

    @property
    def name(self) -> str:
        return "pooled-pc"

    def fit(self, question: Question, run: Run) -> Finding:
        test, notes = build(self.test, question.table, run.seed, pooled=True)
        found = learn(question, test, self.alpha, self.neighbours, run, by_context=True)
        dag = extension(found.pdag)
        assert dag is not None
        decided = dag & ~found.pdag.T & ~found.unsure
        shifts = Shifts(test, question, self.alpha, run)
        p_values = shifts.p_values(dag)
        return Finding(
            dag=dag,
            groups=shifts.groups(p_values),
            score=float(np.nansum(np.triu(-np.log2(p_values + SMALLEST_P)))),
            unit="bits of surprise",
            presence=-np.log2(found.weakest + SMALLEST_P),
            direction=np.full(dag.shape, np.nan),
            decided=decided,
            rests_on=grounds(dag, decided, question),
            p_values=p_values,
            notes=(*notes, *found.notes, *shifts.notes()),
        )


def starting_class(
    question: Question, run: Run, test: Test = PooledPC.test
) -> tuple[Bools, Bools, list[str]]:
    """The class that was given, or else pooled PC's; its unsure edges; and notes."""
    if question.pdag is not None:
        return question.pdag, np.zeros_like(question.pdag), []
    built, notes = build(test, question.table, run.seed, pooled=True)
    found = learn(question, built, PooledPC.alpha, None, run, by_context=False)
    return found.pdag, found.unsure, [*notes, *found.notes]
