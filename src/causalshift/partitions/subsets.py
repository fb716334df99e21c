"""The exact best partition, from the cost of every subset."""

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.runtime.compiled import compiled


@compiled
def cheapest_partition(costs: Floats, items: int) -> Ints:
    """A label for each item. `costs` is indexed by the bit mask of a subset; takes 3ⁿ steps."""
    total, first = np.zeros(len(costs)), np.zeros(len(costs), np.int64)
    for whole in range(1, len(costs)):
        total[whole], lowest, part = np.inf, whole & -whole, whole
        while part:
            if part & lowest and costs[part] + total[whole ^ part] < total[whole]:
                total[whole], first[whole] = costs[part] + total[whole ^ part], part
            part = (part - 1) & whole
    labels, left, label = np.zeros(items, np.int64), len(costs) - 1, 0
    while first[left]:
        for item in range(items):
            if first[left] >> item & 1:
                labels[item] = label
        left, label = left ^ first[left], label + 1
    return labels
