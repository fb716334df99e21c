"""How much worse the best rivals of a graph are, edge by edge."""

from typing import NamedTuple

import numpy as np

from causalshift.arrays import Bools, Floats, Parents
from causalshift.graphs.dags import edges, families, parents_of, propagate
from causalshift.search.scores import Scores, without
from causalshift.search.within import orient, reversal


class Weighed(NamedTuple):
    """Margins are NaN where time ran out, and infinite where there is no rival."""

    dag: Bools
    presence: Floats  # margin over the best graph that does not join the pair
    direction: Floats  # margin over the best graph with the edge reversed
    reversals: dict[tuple[int, int], dict[int, Parents]]  # the families that such a graph alters


def weigh_within(scores: Scores, pdag: Bools) -> Weighed:
    """The best extension. Its rivals are the other extensions, and itself less an edge."""
    pdag = propagate(pdag)
    dag, _, margin = orient(scores, pdag)
    own = set(families(dag))
    reversals = {
        edge: dict(set(families(reversal(pdag, dag, *edge))) - own)
        for edge in edges(dag & pdag.T)
        if not scores.cut_short
    }
    return Weighed(dag, cost_of_dropping(scores, dag), margin.T, reversals)


def cost_of_dropping(scores: Scores, dag: Bools) -> Floats:
    lesser = {edge: without(parents_of(dag, edge[1]), edge[0]) for edge in edges(dag)}
    scores.prepare(((effect, rest) for (_, effect), rest in lesser.items()), "Weighing edges")
    presence = np.full(dag.shape, np.nan)
    for (cause, effect), rest in lesser.items():
        if rest in scores.known[effect]:
            presence[cause, effect] = scores(effect, rest) - scores(effect, parents_of(dag, effect))
    return presence
