"""The cheapest partition of all (LINC's Algorithm 1), by a dynamic programme over subsets."""

from collections.abc import Callable, Sequence

import numpy as np

from causalshift.errors import InputError
from causalshift.partitions.subsets import cheapest_partition

Group = tuple[int, ...]  # contexts, ascending
Cost = Callable[[Group], float]

MOST_CONTEXTS = 15


def exhaustive(cost: Cost, contexts: Sequence[int]) -> list[Group]:
    """Takes 2^C group costs and 3^C additions, where listing partitions takes a Bell number."""
    if len(contexts) > MOST_CONTEXTS:
        raise InputError(
            f"An exhaustive search over {len(contexts)} contexts would fit 2^{len(contexts)} "
            f"groups for every parent set; the limit is {MOST_CONTEXTS} contexts. "
            "Use partitions='agglomerative' or 'ilp'."
        )
    groups: list[Group] = [()]  # indexed by bit mask
    for context in sorted(contexts):
        groups += [(*group, context) for group in groups]
    labels = cheapest_partition(np.array([0.0, *map(cost, groups[1:])]), len(contexts))
    members = np.array(sorted(contexts))
    return [tuple(members[labels == label].tolist()) for label in np.unique(labels)]
