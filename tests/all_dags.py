"""Graph logic by brute force, straight from the definitions."""

from functools import cache
from itertools import combinations, permutations

import numpy as np


def random_dag(rng, size, density):
    order = rng.permutation(size)
    return np.triu(rng.random((size, size)) < density, 1)[np.ix_(order, order)]


def orientations(skeleton):
    """Every DAG with this skeleton."""
    dags = (skeleton & np.less.outer(place, place) for place in permutations(range(len(skeleton))))
    return list({dag.tobytes(): dag for dag in dags}.values())


@cache
def all_dags(size):
    pairs, dags = np.triu_indices(size, 1), []
    for chosen in np.ndindex((2,) * len(pairs[0])):
        skeleton = np.zeros((size, size), bool)
        skeleton[pairs] = chosen
        dags += orientations(skeleton | skeleton.T)
    return np.array(dags)


def colliders(graph):
    arrow, joined = graph & ~graph.T, graph | graph.T
    return {
        (a, child, b)
        for child in range(len(graph))
        for a, b in combinations(np.flatnonzero(arrow[:, child]).tolist(), 2)
        if not joined[a, b]
    }


def extensions(pdag):
    """The DAGs with the same skeleton, arrows and colliders."""
    dags = (dag for dag in orientations(pdag | pdag.T) if not (dag & ~pdag).any())
    return [dag for dag in dags if colliders(dag) == colliders(pdag)]


def pattern(dag):
    """The skeleton with only the colliders directed."""
    graph = dag | dag.T
    for a, child, b in colliders(dag):
        graph[child, [a, b]] = False
    return graph


def with_knowledge(rng, dag, share):
    """The pattern, with this share of the other edges directed as in the DAG."""
    return pattern(dag) & ~(dag & (rng.random(dag.shape) < share)).T


def among(dag, dags):
    return any(np.array_equal(dag, other) for other in dags)


def total(score, dag):
    causes = (tuple(np.flatnonzero(column).tolist()) for column in dag.T)
    return sum(score(child, parents) for child, parents in enumerate(causes))
