"""Which contexts share a function, and which of those share an offset. Costs are in nats."""

import math

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.algebra import condition, factorise
from causalshift.partitions.subsets import cheapest_partition
from causalshift.runtime.compiled import inner

EXACT_CONTEXTS = 4  # up to here, trying every subset costs no more than the heuristic
NEW_FUNCTION = 6.0  # nats for one more function, beside its weights
NEW_OFFSET = 3.0


@inner
def group_price(contexts: int, rows: float, all_rows: float, tolerance: float) -> float:
    """A group's share of the Chinese-restaurant code, and of the misfit that is tolerated."""
    return tolerance * rows * (1 - rows / all_rows) / 2 - math.lgamma(contexts)


@inner
def _cost(
    scatter: Floats, prior: Floats, sizes: Floats, tolerance: float, members: Floats, work: Floats
) -> float:
    """A group's cost with one function, or with none if that is shorter."""
    flat, count, rows, all_rows = work.ravel(), 0, 0.0, 0.0
    for k in range(len(flat)):
        flat[k] = 0.0
    for c in range(len(sizes)):
        all_rows += sizes[c]
        if members[c]:
            count, rows, own = count + 1, rows + sizes[c], scatter[c].ravel()
            for k in range(len(flat)):
                flat[k] += own[k]
    if not count:
        return 0.0
    regret, explained = factorise(work, prior, len(prior))
    function = min(regret - explained, 0.0)
    return function + NEW_FUNCTION + group_price(count, rows, all_rows, tolerance)


@inner
def share_functions(
    scatter: Floats, prior: Floats, sizes: Floats, tolerance: float, start: Ints
) -> Ints:
    """Labels from 0. `scatter` is each context's, centred and in units of its noise.

    Beyond a few contexts: from `start`, move one context at a time, and merge groups.
    """
    contexts, work = len(sizes), np.zeros((scatter.shape[1], scatter.shape[1]))
    members = np.zeros(contexts)
    if contexts <= EXACT_CONTEXTS:
        costs = np.zeros(1 << contexts)
        for subset in range(1, len(costs)):
            for c in range(contexts):
                members[c] = subset >> c & 1
            costs[subset] = _cost(scatter, prior, sizes, tolerance, members, work)
        return cheapest_partition(costs, contexts)

    labels, counts = start.copy(), np.zeros(contexts + 1, np.int64)
    costs = np.zeros(contexts + 1)

    def cost_with(group: int, also: int, toggled: int) -> float:
        for c in range(contexts):
            members[c] = (labels[c] == group or labels[c] == also) != (c == toggled)
        return _cost(scatter, prior, sizes, tolerance, members, work)

    for c in range(contexts):
        counts[labels[c]] += 1
    for group in range(contexts):
        if counts[group]:
            costs[group] = cost_with(group, -1, -1)
    for _ in range(4):
        moved = False
        for c in range(contexts):
            home, empty, largest = labels[c], 0, 0
            for group in range(contexts + 1):
                empty = empty if counts[group] else group
                largest = max(largest, counts[group])
            left = cost_with(home, -1, c)
            best, best_rise, best_cost = home, costs[home] - left - 1e-6, 0.0
            for step in range(-1, contexts + 1):
                group = empty if step < 0 else step
                if step == 0 and best == home and 2 * counts[home] > contexts:
                    break  # content with the majority
                if step < 0 or (counts[group] and group != home):
                    joined = cost_with(group, -1, c)
                    if joined - costs[group] < best_rise:
                        best, best_rise, best_cost = group, joined - costs[group], joined
            if best != home:
                labels[c], costs[home], costs[best], moved = best, left, best_cost, True
                counts[home], counts[best] = counts[home] - 1, counts[best] + 1
        for a in range(contexts + 1):
            for b in range(a if counts[a] > 1 else 0):
                if counts[b] > 1 and counts[a]:
                    merged = cost_with(a, b, -1)
                    if merged < costs[a] + costs[b]:
                        for c in range(contexts):
                            labels[c] = b if labels[c] == a else labels[c]
                        costs[a], costs[b], moved = 0.0, merged, True
                        counts[a], counts[b] = 0, counts[a] + counts[b]
        if not moved:
            break
    return renumbered(labels)


@inner
def share_offsets(
    offsets: Floats, covariance: Floats, noise: float, sizes: Floats, known: Ints, tolerance: float
) -> Ints:
    """Merge the two likeliest groups until one is left, and keep the best partition on the way.

    Merging conditions the offsets' joint posterior, so an offset that rests on extrapolation
    counts for as little as it should. A `known` target is never merged. Overwrites its inputs.
    """
    count, all_rows = len(offsets), 0.0
    labels, members = np.zeros(count, np.int64), np.zeros(count, np.int64)
    rows, along = sizes.copy(), np.zeros(count)
    logs = np.zeros(count + 1)
    for c in range(count):
        labels[c], members[c], all_rows = c, 1 - known[c], all_rows + sizes[c]
        logs[c + 1] = math.lgamma(c + 1)
    best, total, lowest = labels.copy(), 0.0, 0.0
    while True:
        a, b, least = 0, 0, np.inf
        for i in range(count):
            for j in range(i if members[i] else 0):
                if members[j]:
                    spread = max(covariance[i, i] + covariance[j, j] - 2 * covariance[i, j], 1e-300)
                    rise = 0.5 * (offsets[i] - offsets[j]) ** 2 / spread
                    rise += logs[members[i]] + logs[members[j]] - logs[members[i] + members[j]]
                    rise -= tolerance * rows[i] * rows[j] / all_rows
                    if rise < least:
                        a, b, least = i, j, rise
        if a == b:
            return renumbered(best)
        gap = offsets[a] - offsets[b]
        for c in range(count):
            along[c] = covariance[a, c] - covariance[b, c]
            labels[c] = b if labels[c] == a else labels[c]
        spread = max(along[a] - along[b], 1e-300)
        total += least - NEW_OFFSET - 0.5 * math.log(1 + (gap**2 + noise) / spread)
        condition(offsets, covariance, along, gap, spread)
        members[a], members[b], rows[b] = 0, members[a] + members[b], rows[a] + rows[b]
        if total < lowest:
            best, lowest = labels.copy(), total


@inner
def renumbered(labels: Ints) -> Ints:
    """The same partition, labelled 0, 1, ... in order of first appearance."""
    fresh, groups = np.zeros(len(labels), np.int64), 0
    for c in range(len(labels)):
        first = 0
        while labels[first] != labels[c]:
            first += 1
        fresh[c] = groups if first == c else fresh[first]
        groups += first == c
    return fresh
