"""Random DAGs."""

from numbers import Real

import numpy as np

from causalshift.arrays import Bools
from causalshift.errors import InputError, unknown
from causalshift.graphs.dags import cpdag

REDRAWS = 2000


def erdos_renyi(variables: int, density: float, rng: np.random.Generator) -> Bools:
    """Each pair is joined with probability `density`."""
    return np.triu(rng.random((variables, variables)) < density, 1)


def scale_free(variables: int, density: float, rng: np.random.Generator) -> Bools:
    """Each new node picks its parents in proportion to their degree, so hubs are causes."""
    dag = np.zeros((variables, variables), bool)
    degree = np.zeros(variables)
    owed = density * variables * (variables - 1) / 2
    for node in range(1, variables):
        # Early nodes have too few candidates for an even share; later ones make up for it.
        count = int(np.clip(owed / (variables - node) + rng.random(), 0, node))
        pull = degree[:node] + 1
        parents = rng.choice(node, count, replace=False, p=pull / pull.sum())
        dag[parents, node] = True
        degree[parents] += 1
        degree[node] = count
        owed -= count
    return dag


TOPOLOGIES = {"erdos-renyi": erdos_renyi, "scale-free": scale_free}


def random_dag(
    topology: str, variables: int, density: float, rng: np.random.Generator, ambiguous: bool = False
) -> Bools:
    """A DAG whose node order tells nothing. If `ambiguous`, its class has another member."""
    if topology not in TOPOLOGIES:
        raise unknown("topology", topology, TOPOLOGIES)
    if not (isinstance(density, Real) and 0 <= density <= 1):
        raise InputError(f"density is the share of pairs joined, from 0 to 1, not {density!r}.")
    for _ in range(REDRAWS):
        order = rng.permutation(variables)
        dag = TOPOLOGIES[topology](variables, density, rng)[np.ix_(order, order)]
        if not ambiguous or (cpdag(dag) != dag).any():
            return dag
    raise InputError(
        f"None of {REDRAWS} graphs of density {density} had an edge that its class leaves "
        "undirected. Change the density, or do not ask for an ambiguous graph."
    )
