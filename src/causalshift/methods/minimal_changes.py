"""Minimal Changes (Ghassami et al. 2018), for linear mechanisms."""

from dataclasses import dataclass, replace

from causalshift.independence.coefficients import Coefficients
from causalshift.independence.columns import without_outliers
from causalshift.methods.contract import Finding, Question
from causalshift.methods.pooled_pc import starting_class
from causalshift.methods.shifts import Shifts, check_alpha, check_switch, fewest_shifts
from causalshift.runtime.run import Run, Serial

_FEW_ROWS = 20_000  # below this, handing a fit to a worker costs more than the fit


@dataclass(frozen=True)
class MinimalChanges:
    """The graph of a class with the fewest slopes, intercepts and noise variances that differ.

    alpha: a parameter differs between two contexts if its p-value is at most alpha / variables.
    bends: allow for curvature that two contexts share. False is the published, purely linear form.
    """

    alpha: float = 0.05
    bends: bool = True

    def __post_init__(self) -> None:
        check_alpha(self.alpha)
        check_switch("bends", self.bends)

    @property
    def name(self) -> str:
        return "mc"

    def fit(self, question: Question, run: Run) -> Finding:
        pdag, unsure, start_notes = starting_class(question, run)
        table, notes = without_outliers(question.table)
        if len(table.values) < _FEW_ROWS:
            run = replace(run, workers=Serial())
        shifts = Shifts(Coefficients(table, self.bends), question, self.alpha, run)
        return fewest_shifts(shifts, shifts.hard, question, pdag, unsure, [*notes, *start_notes])
