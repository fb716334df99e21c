"""Exact search over a few variables at a time, among the parent sets scored so far."""

from collections.abc import Callable
from heapq import heappop, heappush

import numpy as np

from causalshift.arrays import Bools, Floats, Ints, Parents
from causalshift.runtime.compiled import compiled
from causalshift.search.scores import Scores

WIDTH = 10  # variables solved at once; the work doubles with each

Change = dict[int, Parents]  # new parents of the variables that a move alters


class Graph:
    """A DAG that knows which parent sets each variable could take instead."""

    def __init__(self, scores: Scores, parents: list[Parents]) -> None:
        self.scores, self.parents = scores, parents
        self.children: list[set[int]] = [set() for _ in parents]
        for child, causes in enumerate(parents):
            for cause in causes:
                self.children[cause].add(child)

    def matrix(self) -> Bools:
        dag = np.zeros((len(self.parents),) * 2, bool)
        for child, parents in enumerate(self.parents):
            dag[list(parents), child] = True
        return dag

    def apply(self, change: Change) -> None:
        for child, parents in change.items():
            for cause in self.parents[child]:
                self.children[cause].remove(child)
            for cause in parents:
                self.children[cause].add(child)
            self.parents[child] = parents

    def cost(self, change: Change) -> float:
        return sum(
            self.scores(child, parents) - self.scores(child, self.parents[child])
            for child, parents in change.items()
        )

    def around(self, *centre: int) -> list[int]:
        """The nearest variables. Ancestors count as nearer: a reversal travels upstream."""
        if len(self.parents) <= WIDTH:
            return list(range(len(self.parents)))
        window: list[int] = []
        queue = [(0, node) for node in sorted(centre)]
        while queue and len(window) < WIDTH:
            distance, node = heappop(queue)
            if node in window:
                continue
            window.append(node)
            known = self.scores.known[node]
            wanted = min(known, key=known.__getitem__)
            for step, others in enumerate((self.parents[node], wanted, self.children[node]), 2):
                for other in others:
                    heappush(queue, (distance + step, other))
        return sorted(window)

    def best_change(
        self, window: list[int], admits: Callable[[int, Parents], bool] = lambda *_: True
    ) -> Change | None:
        """The best admitted parents for the window's variables while all others keep theirs."""
        below = self.below(window)
        options, rows, costs = [], [], []
        for slot, child in enumerate(window):
            for parents, cost in self.scores.known[child].items():
                needs = 0
                for parent in parents:
                    needs |= below[parent]
                if not needs >> slot & 1 and admits(child, parents):
                    options.append((child, parents))
                    rows.append(needs * len(window) + slot)
                    costs.append(cost)
        chosen = _best_order(np.array(rows, np.int64), np.array(costs, float), len(window))
        if chosen[0] < 0:
            return None
        picked = (options[i] for i in chosen.tolist())
        return {child: parents for child, parents in picked if parents != self.parents[child]}

    def below(self, window: list[int]) -> list[int]:
        """For each variable, a bit for each one in the window that must come before it."""
        below = [0] * len(self.parents)
        for slot, top in enumerate(window):
            below[top], reached = 1 << slot, [top]
            for node in reached:
                for child in self.children[node]:
                    if not below[child] >> slot & 1 and child not in window:
                        below[child] |= 1 << slot
                        reached.append(child)
        return below


@compiled
def _best_order(rows: Ints, costs: Floats, width: int) -> Ints:
    """Dynamic programme over subsets (Silander and Myllymäki 2006): one option a variable.

    `rows` holds, for each option, the set that must precede it times `width`, plus its variable.
    """
    sets = 1 << width
    option = np.empty(sets * width, np.int64)
    price = np.empty(sets * width, np.float64)
    for row in range(sets * width):
        option[row], price[row] = -1, np.inf
    for i in range(len(rows)):
        if costs[i] < price[rows[i]]:
            option[rows[i]], price[rows[i]] = i, costs[i]
    total, last = np.empty(sets, np.float64), np.empty(sets, np.int64)
    total[0] = 0.0
    for placed in range(1, sets):
        total[placed] = np.inf
        for slot in range(width):
            if placed >> slot & 1:
                before, here = (placed ^ 1 << slot) * width, placed * width
                if total[placed ^ 1 << slot] + price[before + slot] < total[placed]:
                    total[placed] = total[placed ^ 1 << slot] + price[before + slot]
                    last[placed] = slot
                for other in range(width):
                    if price[before + other] < price[here + other]:
                        price[here + other] = price[before + other]
                        option[here + other] = option[before + other]
    chosen, placed = np.empty(width, np.int64), sets - 1
    chosen[0] = -1
    while placed and total[sets - 1] < np.inf:
        slot = last[placed]
        placed ^= 1 << slot
        chosen[slot] = option[placed * width + slot]
    return chosen
