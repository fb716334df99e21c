"""LINC: the DAG and the partitions of contexts with the shortest description."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from causalshift.arrays import Bools, Family, Ints, Parents
from causalshift.codes.contract import GroupCode, Length
from causalshift.codes.fast.code import FastCode
from causalshift.codes.fast.columns import columns_of
from causalshift.codes.fast.screen import further_parents
from causalshift.codes.partitioned import Partitioned
from causalshift.errors import InputError, unknown
from causalshift.graphs.dags import cpdag, edges, families, propagate
from causalshift.methods.contract import Finding, Question
from causalshift.partitions.exhaustive import exhaustive
from causalshift.partitions.pairwise import agglomerative, integer_programme
from causalshift.runtime.run import Run
from causalshift.search.evidence import Weighed, weigh_within
from causalshift.search.ges import greedy_equivalence
from causalshift.search.orders import best_dag
from causalshift.search.paying import PayingScores
from causalshift.search.scores import LocalScore, Scores

PARTITIONS = {"exhaustive": exhaustive, "ilp": integer_programme, "agglomerative": agglomerative}
CHOICES = {
    "code": ("fast", "gp", "rff"),
    "partitions": ("auto", *PARTITIONS),
    "search": ("orders", "ges", "two-stage"),
}
EXHAUSTIVE_CONTEXTS = 6
DOUBT = 0.015  # bits a row that misfit alone may put between two graphs
DOUBT_OF_STRUCTURE = 0.004  # where the rival needs one more edge, and differs by little else
OUT_OF_TIME = "The time limit cut the search short; this is the best graph so far."


@dataclass(frozen=True)
class LINC:
    """Minimum description length with Gaussian processes.

    code: "fast", or the published score, exact ("gp") or with random Fourier features ("rff").
    partitions: "exhaustive", "ilp" or "agglomerative", over whole mechanisms. With "auto" the
        fast code shares each part of a mechanism on its own; the others are exhaustive up to six
        contexts and agglomerative beyond.
    search: from scratch, "orders", "ges", or "two-stage" (pooled PC, then orient).
    margin: bits by which a decided edge beats its best rivals, beside a little for each row.
    """

    code: str = "fast"
    partitions: str = "auto"
    search: str = "orders"
    margin: float = 12.0

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if getattr(self, option) not in choices:
                raise unknown(option, getattr(self, option), choices)
        if not (isinstance(self.margin, int | float) and self.margin > 0):
            raise InputError(f"`margin` is {self.margin!r}. Give a number of bits above 0.")

    @property
    def name(self) -> str:
        return "linc" if self.code == "fast" else f"linc-{self.code}"

    def fit(self, question: Question, run: Run) -> Finding:
        code = self._code(question, run)
        scores = PayingScores(self._score(code, question), len(question.table.variables), run)
        weighed, unsure, notes = self._search(code, scores, question)
        dag, required = weighed.dag, question.constraints.required
        rows = code.columns.bounds[-1] if isinstance(code, FastCode) else len(question.table.values)
        present = required | (weighed.presence > self.margin + DOUBT * rows)
        doubt = np.where(question.constraints.class_of(dag).T, DOUBT, DOUBT_OF_STRUCTURE)
        decided = dag & present & (weighed.direction > self.margin + doubt * rows) & ~unsure
        return Finding(
            dag=dag,
            groups=np.array([_groups(scores, family) for family in families(dag)]),
            score=scores.total(dag),
            unit="bits",
            presence=weighed.presence,
            direction=weighed.direction,
            decided=decided,
            rests_on=_grounds(scores, weighed, decided, question),
            notes=(*notes, *[OUT_OF_TIME] * scores.cut_short),
        )

    def _code(self, question: Question, run: Run) -> GroupCode:
        if self.code == "gp":
            from causalshift.codes.published_gp import ExactGP

            return ExactGP(question.table, run.seed)
        if self.code == "rff":
            from causalshift.codes.published_rff import RandomFeatures

            return RandomFeatures(question.table, run.seed)
        return FastCode(columns_of(question.table), question.constraints)

    def _score(self, code: GroupCode, question: Question) -> LocalScore:
        name = self.partitions
        if name == "auto":
            if isinstance(code, FastCode):
                return code
            few = len(question.table.contexts) <= EXHAUSTIVE_CONTEXTS
            name = "exhaustive" if few else "agglomerative"
        return Partitioned(code, PARTITIONS[name], question.constraints.targets)

    def _search(
        self, code: GroupCode, scores: Scores, question: Question
    ) -> tuple[Weighed, Bools, list[str]]:
        """The best graph, the edges that an earlier stage left in doubt, and its notes."""
        constraints, pdag = question.constraints, question.pdag
        unsure = np.zeros_like(constraints.required)
        notes: list[str] = []
        if pdag is None and self.search == "orders":
            suggest = None
            if isinstance(code, FastCode):
                suggest = partial(scores.run.map_in_time, "Screening", further_parents, code)
            return best_dag(scores, constraints, suggest), unsure, notes
        if pdag is None and self.search == "ges":
            pdag = constraints.class_of(greedy_equivalence(scores, constraints))
        elif pdag is None:
            from causalshift.methods.pooled_pc import starting_class

            pdag, unsure, notes = starting_class(question, scores.run)
        return weigh_within(scores, pdag), unsure, notes


def _groups(scores: Scores, family: Family) -> Ints:
    return cast(Length, scores(*family)).groups


def _grounds(
    scores: Scores, weighed: Weighed, decided: Bools, question: Question
) -> dict[tuple[int, int], str]:
    """What each decided direction rests on: the first of these that rules its reverse out."""
    current, structural = dict(families(weighed.dag)), cpdag(weighed.dag)
    allowed = question.constraints.class_of(weighed.dag)
    if question.pdag is not None:
        allowed &= propagate(question.pdag)
    told = question.constraints.directed

    def mechanisms(parents: dict[int, Parents]) -> int:
        return sum(len(set(_groups(scores, family).tolist())) for family in parents.items())

    def ground(cause: int, effect: int) -> str:
        if told[cause, effect] or (structural[effect, cause] and not allowed[effect, cause]):
            return "knowledge"
        if not structural[effect, cause]:
            return "structure"
        rival = weighed.reversals.get((cause, effect), {})
        more = mechanisms(rival) > mechanisms({child: current[child] for child in rival})
        return "changes" if more else "shape"

    return {edge: ground(*edge) for edge in edges(decided)}
