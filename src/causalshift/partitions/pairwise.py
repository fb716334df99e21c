"""Partitions from the gains of pairs of contexts (LINC's Algorithm 2): about C²/2 group costs."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from causalshift.arrays import Bools, Floats
from causalshift.partitions.exhaustive import Cost, Group


def gains(cost: Cost, contexts: Sequence[int]) -> Floats:
    """Eq. 12 for each pair, in the order of `combinations`: negative where pooling saves bits."""
    alone = {context: cost((context,)) for context in contexts}
    return np.array([cost((a, b)) - alone[a] - alone[b] for a, b in combinations(contexts, 2)])


def integer_programme(cost: Cost, contexts: Sequence[int], alpha: float = 0.05) -> list[Group]:
    """Eq. 13: the partition with the least sum of gains within its groups.

    By the no-hypercompression inequality, two mechanisms beat a true single one by k bits with
    probability at most 2^−k. So only the gain beyond −log₂ α counts for keeping a pair apart.
    """
    ordered = sorted(contexts)
    together = _cluster(gains(cost, ordered) + math.log2(alpha), len(ordered))
    return sorted({tuple(np.compress(row, ordered).tolist()) for row in together})


def _cluster(weights: Floats, size: int) -> Bools:
    """Which items are together. Of the C³/2 triangle constraints, only broken ones are added."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array

    pair = np.zeros((size, size), int)
    pair[np.triu_indices(size, 1)] = np.arange(len(weights))
    pair += pair.T
    # A pair that costs more than all others can save is never joined; capping it keeps the solver
    # well scaled.
    weights = weights.clip(max=1 - weights[weights < 0].sum())
    joined, triangles = weights < 0, np.empty((0, 3), int)
    while True:
        together = np.eye(size, dtype=bool)
        together[np.triu_indices(size, 1)] = joined
        together |= together.T
        a, c = np.nonzero(np.triu(~together))
        apart, b = np.nonzero(together[a] & together[c])
        if not len(b):
            return together
        a, c = a[apart], c[apart]
        triangles = np.vstack([triangles, np.column_stack([pair[a, b], pair[b, c], pair[a, c]])])
        count = len(triangles)
        matrix = csr_array(
            (np.tile([1, 1, -1], count), triangles.ravel(), 3 * np.arange(count + 1)),
            shape=(count, len(weights)),
        )
        transitive = LinearConstraint(matrix, ub=1)  # x_ab + x_bc − x_ac ≤ 1
        solution = milp(
            weights,
            integrality=1,
            bounds=(0, 1),
            constraints=transitive,
            options={"mip_rel_gap": 0},
        )
        joined = solution.x > 0.5


def agglomerative(cost: Cost, contexts: Sequence[int]) -> list[Group]:
    """Average linkage on the gains, cut where the full score is least."""
    from scipy.cluster.hierarchy import linkage

    ordered = sorted(contexts)
    groups: list[Group] = [(context,) for context in ordered]
    if len(groups) < 2:
        return groups
    distances = gains(cost, ordered)
    current = {group: cost(group) for group in groups}
    best = current.copy()
    for left, right in linkage(distances - distances.min(), "average")[:, :2].astype(int):
        groups.append(tuple(sorted(groups[left] + groups[right])))
        del current[groups[left]], current[groups[right]]
        current[groups[-1]] = cost(groups[-1])
        if sum(current.values()) <= sum(best.values()):
            best = current.copy()
    return sorted(best)
