"""From PC's skeleton and its tests of triples to a graph that has an extension.

Tests on a sample contradict each other. The stronger evidence wins, and a cycle never arises.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Bools
from causalshift.graphs.dags import cpdag, edges, extension, propagate

SMALLEST_P = 1e-300


class Triple(NamedTuple):
    """a - middle - b, with the p-values of a ⟂ b given a set that lacks or holds the middle."""

    a: int
    middle: int
    b: int
    lacking: float
    holding: float

    @property
    def evidence(self) -> float:
        """Positive for a collider, and zero if a test failed."""
        odds = math.log(self.lacking + SMALLEST_P) - math.log(self.holding + SMALLEST_P)
        return 0.0 if math.isnan(odds) else odds


Verdicts = Mapping[Triple, bool]  # whether each is a collider


def equivalence_class(skeleton: Bools, known: Bools, verdicts: Verdicts) -> Bools:
    """`known` holds acyclic arrows on the skeleton, which the answer keeps."""
    arrows, reaches = known.copy(), np.eye(len(known), dtype=bool)

    def add(cause: int, effect: int) -> None:
        arrows[cause, effect] = True
        reaches[reaches[:, cause]] |= reaches[effect]

    for edge in edges(known):
        add(*edge)
    for a, middle, b, *_ in _strongest_first(filter(verdicts.__getitem__, verdicts)):
        if not (reaches[middle, a] or reaches[middle, b]):
            add(a, middle)
            add(b, middle)
    return propagate(cpdag(_completed(skeleton, arrows, verdicts)) & ~known.T)


def directed_by_context(pdag: Bools, verdicts: Verdicts) -> Bools:
    """Each triple is a - middle <- context: a collider there directs a -> middle."""
    pdag = propagate(pdag)
    for triple in _strongest_first(verdicts):
        ends = triple.a, triple.middle
        cause, effect = ends if verdicts[triple] else ends[::-1]
        if pdag[cause, effect] and pdag[effect, cause]:
            pdag[effect, cause] = False
            pdag = propagate(pdag)
    return pdag


def _strongest_first(triples: Iterable[Triple]) -> list[Triple]:
    return sorted(triples, key=lambda triple: -abs(triple.evidence))


def _completed(skeleton: Bools, arrows: Bools, triples: Iterable[Triple]) -> Bools:
    """A DAG with these arrows. It has a further collider only where the skeleton forces one."""
    if (dag := extension(skeleton & ~arrows.T)) is not None:
        return dag
    price = {triple[:3]: np.logaddexp(0, -triple.evidence) for triple in triples}
    dag, left = arrows.copy(), np.ones(len(skeleton), bool)

    def cost_of_being_last(node: int) -> float:
        beside = np.flatnonzero(skeleton[node] & left).tolist()
        return sum(
            price.get((a, node, b), 0)
            for a, b in combinations(beside, 2)
            if not (arrows[a, node] and arrows[b, node])
        )

    while left.any():
        sinks = np.flatnonzero(left & ~(arrows & left).any(axis=1)).tolist()
        last = min(sinks, key=cost_of_being_last)
        dag[skeleton[last] & left, last], left[last] = True, False
    return dag
