"""The cheapest partition of all (LINC's Algorithm 1), by a dynamic programme over subsets."""

from collections.abc import Callable, Sequence

from causalshift.errors import InputError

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
    costs = [0.0, *map(cost, groups[1:])]

    best, first = costs.copy(), list(range(len(groups)))
    for whole in range(1, len(groups)):
        # Only the group of the lowest context is chosen here, so no partition is met twice.
        others = rest = whole & (whole - 1)
        while rest:
            if (split := costs[whole ^ rest] + best[rest]) < best[whole]:
                best[whole], first[whole] = split, whole ^ rest
            rest = (rest - 1) & others

    partition, left = [], len(groups) - 1
    while left:
        partition.append(groups[first[left]])
        left ^= first[left]
    return partition
