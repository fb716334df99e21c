"""The Mechanism Shift Score (Perry, von Kügelgen and Schölkopf 2022)."""

from dataclasses import dataclass, replace

import numpy as np

from causalshift.arrays import Floats
from causalshift.independence.named import OF_INDEPENDENCE, OF_INVARIANCE, Test, build, check
from causalshift.methods.contract import Finding, Question
from causalshift.methods.pooled_pc import PooledPC, starting_class
from causalshift.methods.shifts import Shifts, check_alpha, check_switch, fewest_shifts
from causalshift.runtime.run import Run
from causalshift.search.evidence import cost_of_dropping


@dataclass(frozen=True)
class MSS:
    """The graph of a class under which the fewest mechanisms differ between pairs of contexts.

    test: "kci" (low rank), "kci-exact", "fisher-z", "linear-residuals", "additive-residuals",
        "kcd", an `Oracle`, or a function `(x, y, z)` of three arrays with a row an observation
        that returns the p-value of x ⟂ y | z.
    soft: score Σ (1 − p), and not the number of p ≤ alpha / variables.
    alpha: the level of the tests, before it is divided among them.
    """

    test: Test = "kci"
    soft: bool = True
    alpha: float = 0.05

    def __post_init__(self) -> None:
        check(self.test, OF_INVARIANCE)
        check_alpha(self.alpha)
        check_switch("soft", self.soft)

    @property
    def name(self) -> str:
        return "mss"

    def fit(self, question: Question, run: Run) -> Finding:
        test, notes = build(self.test, question.table, run.seed, pooled=False)
        serves_pc = self.test in OF_INDEPENDENCE or not isinstance(self.test, str)
        pdag, unsure, start_notes = starting_class(
            question, run, self.test if serves_pc else PooledPC.test
        )
        shifts = Shifts(test, question, self.alpha, run)
        count = _soft if self.soft else shifts.hard
        finding = fewest_shifts(shifts, count, question, pdag, unsure, [*notes, *start_notes])
        return replace(finding, presence=cost_of_dropping(shifts.scores(count), finding.dag))


def _soft(p_values: Floats) -> float:
    """A failed test counts as an unchanged mechanism does on average."""
    return np.where(np.isnan(p_values), 0.5, 1 - p_values).sum()
