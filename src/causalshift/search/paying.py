"""Scores under which no parent is bought only to explain a change away."""

from collections.abc import Iterable
from typing import cast

from causalshift.arrays import Family, Parents
from causalshift.codes.contract import Length
from causalshift.search.scores import Scores, without


class PayingScores(Scores):
    """A parent may lower a length's surcharge by no more than it lowers the length itself.

    Otherwise any variable that differs between the same contexts would serve as their label.
    """

    def prepare(self, wanted: Iterable[Family], stage: str = "Scoring") -> int:
        wanted = set(wanted)
        count = super().prepare(wanted, stage)
        for child in {child for child, _ in wanted} if count else ():
            known = cast(dict[Parents, Length], self.known[child])
            for parents in sorted(known, key=len):
                for parent in parents:
                    own, fewer = known[parents], known.get(without(parents, parent))
                    if fewer is not None:
                        least = fewer.surcharge - max(fewer.plain - own.plain, 0.0)
                        if least > own.surcharge:
                            known[parents] = Length.of(own.plain, own.groups, least)
        return count
