"""How much worse the best rivals of a graph are, edge by edge."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np

from causalshift.arrays import Bools, Family, Floats, Parents
from causalshift.graphs.constraints import Constraints
from causalshift.graphs.dags import edges, families, parents_of, propagate
from causalshift.search.scores import Scores, joined, without
from causalshift.search.window import Graph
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


def weigh_beyond(scores: Scores, pdag: Bools, constraints: Constraints) -> Weighed:
    """For a class that came from the data, so that graphs outside it are rivals too."""
    weighed = weigh_within(scores, pdag)
    dag, direction = weighed.dag, weighed.direction.copy()
    allowed = [set(causes) for _, causes in families(constraints.allowed)]
    required = [set(causes) for _, causes in families(constraints.required)]
    graph = Graph(scores, [parents for _, parents in families(dag)])

    def permitted(child: int, parents: Parents) -> bool:
        return required[child] <= set(parents) <= allowed[child]

    def least_with(cause: int, effect: int, window: list[int]) -> float:
        def admits(child: int, parents: Parents) -> bool:
            return (child != effect or cause in parents) and permitted(child, parents)

        change = graph.best_change(window, admits)
        return np.inf if change is None else graph.cost(change)

    scores.prepare((each for each in _for_reversing(dag) if permitted(*each)), "Weighing edges")
    for cause, effect in edges(dag & ~constraints.directed):
        scores.cut_short |= scores.run.out_of_time()
        margin = np.nan
        if not scores.cut_short:
            # Both sides may leave the class: a gain elsewhere says nothing about this edge.
            window = graph.around(cause, effect)
            margin = least_with(effect, cause, window) - least_with(cause, effect, window)
        direction[cause, effect] = np.minimum(direction[cause, effect], margin)
    return weighed._replace(direction=direction)


def _for_reversing(dag: Bools) -> Iterator[Family]:
    """Each edge's ends once it is turned: as they are, sharing their parents, and with no cycle."""
    graph = nx.DiGraph(dag)
    for cause, effect in edges(dag):
        rest, theirs = without(parents_of(dag, effect), cause), parents_of(dag, cause)
        for kept in (rest, joined(set(rest) - nx.descendants(graph, cause))):
            yield effect, kept
            yield effect, joined(kept, *theirs)
            yield cause, joined(theirs, effect, *kept)
        yield cause, joined(theirs, effect)


def cost_of_dropping(scores: Scores, dag: Bools) -> Floats:
    lesser = {edge: without(parents_of(dag, edge[1]), edge[0]) for edge in edges(dag)}
    scores.prepare(((effect, rest) for (_, effect), rest in lesser.items()), "Weighing edges")
    presence = np.full(dag.shape, np.nan)
    for (cause, effect), rest in lesser.items():
        if rest in scores.known[effect]:
            presence[cause, effect] = scores(effect, rest) - scores(effect, parents_of(dag, effect))
    return presence
