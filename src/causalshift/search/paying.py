"""Scores under which no parent is bought, or refused, only for changes that it hides or shows."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from causalshift.arrays import Family, Parents
from causalshift.codes.contract import Length
from causalshift.runtime.run import Run
from causalshift.search.scores import LocalScore, Scores, without

RISE = 0.5  # the share of its gain by which a parent may raise the surcharge


class PayingScores(Scores):
    """A parent may lower a length's surcharge by no more than it lowers the length itself.

    Otherwise any variable that differs between the same contexts would serve as their label.
    """

    def __init__(self, score: LocalScore, variables: int, run: Run) -> None:
        super().__init__(score, variables, run)
        self.trust, self.leaning = 1.0, np.zeros((variables, variables))
        self.asked: list[dict[Parents, Length]] = [{} for _ in range(variables)]
        self.tolls: list[dict[int, float]] = [{} for _ in range(variables)]

    def prepare(self, wanted: Iterable[Family], stage: str = "Scoring") -> int:
        wanted = set(wanted)
        count = super().prepare(wanted, stage)
        for child in {child for child, _ in wanted} if count else ():
            self._settle(child)
        return count

    def lengths(self, child: int) -> dict[Parents, Length]:
        return cast(dict[Parents, Length], self.known[child])

    def charge(self, cause: int, effect: int, bits: float) -> None:
        """Make an edge dearer, in every parent set."""
        self.tolls[effect][cause] = self.tolls[effect].get(cause, 0.0) + bits
        self._settle(effect)

    def discount(self, trust: float) -> None:
        """Charge only this share of every surcharge."""
        self.trust = trust
        for child in range(len(self.known)):
            self._settle(child)

    def _settle(self, child: int) -> None:
        known, tolls = self.lengths(child), self.tolls[child]
        leaning = self.leaning[:, child].tolist()
        surcharges: dict[Parents, float] = {}
        for parents in sorted(known, key=len):
            own = self.asked[child].setdefault(parents, known[parents])
            fewer = [rest for parent in parents if (rest := without(parents, parent)) in known]
            bounds = [(surcharges[rest], max(known[rest].plain - own.plain, 0)) for rest in fewer]
            asked = self.trust * own.surcharge + sum(leaning[parent] for parent in parents)
            most = min([asked, *(before + RISE * gain for before, gain in bounds)])
            surcharges[parents] = max([most, *(before - gain for before, gain in bounds)])
            extra = surcharges[parents] + sum(bits for p, bits in tolls.items() if p in parents)
            if extra != known[parents].surcharge:
                known[parents] = Length.of(own.plain, own.groups, extra, own.departures)
