"""How much worse the best rival of a graph is, edge by edge."""

import numpy as np

from causalshift.arrays import Bools, Floats
from causalshift.graphs.dags import edges, parents_of
from causalshift.search.scores import Scores, without
from causalshift.search.within import orient


def weigh_within(scores: Scores, pdag: Bools, dag: Bools) -> tuple[Floats, Floats]:
    """Presence and direction of each edge of the best extension; NaN where time ran out.

    Direction is the margin of the best extension with the edge reversed.
    """
    return cost_of_dropping(scores, dag), np.where(dag, orient(scores, pdag).margin.T, np.nan)


def cost_of_dropping(scores: Scores, dag: Bools) -> Floats:
    lesser = {edge: without(parents_of(dag, edge[1]), edge[0]) for edge in edges(dag)}
    scores.prepare(((effect, rest) for (_, effect), rest in lesser.items()), "Weighing edges")
    presence = np.full(dag.shape, np.nan)
    for (cause, effect), rest in lesser.items():
        if rest in scores.known[effect]:
            presence[cause, effect] = scores(effect, rest) - scores(effect, parents_of(dag, effect))
    return presence
