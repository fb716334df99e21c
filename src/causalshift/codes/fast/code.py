"""The default code for a table: the length of any child given any parents."""

import math
import os

import numpy as np

from causalshift.arrays import Bools, Ints, Parents
from causalshift.codes.contract import GroupCost, Length
from causalshift.codes.fast.columns import Columns
from causalshift.codes.fast.design import mean_layout, spread_layout
from causalshift.codes.fast.fit import Fit, Inputs, Rows, fit
from causalshift.codes.fast.grouping import NEW_FUNCTION

TOLERANCE = float(os.environ.get("TOL", 0.02))
EDGE_TOLERANCE = float(os.environ.get("ETOL", 0.003))
EDGE_PRICE = float(os.environ.get("EP", 3))
CHANGE = float(os.environ.get("CHANGE", 0))
BIT = math.log(2)


class FastCode:
    """`known[variable, context]` marks the mechanisms that are known to be their own."""

    def __init__(self, columns: Columns, known: Bools) -> None:
        self.columns, self.known = columns, known.astype(np.int64)
        self.edge = EDGE_PRICE + math.log(columns.variables) + EDGE_TOLERANCE * columns.bounds[-1]

    def __call__(self, child: int, parents: Parents) -> Length:
        """Bits for the child in all contexts, under its best partition."""
        fitted = self.fit(child, parents)
        nats = fitted.length + self.edge * len(parents)
        return Length.of(nats / BIT, self._labels(child, fitted.groups))

    def groups(self, child: int, parents: Parents) -> GroupCost:
        """The cost of one whole mechanism for some contexts, for the other partition searches."""
        columns = self.columns

        def cost(contexts: tuple[int, ...]) -> float:
            rows = columns.rows(list(contexts))
            price = NEW_FUNCTION + self.edge * len(parents) * len(rows) / columns.bounds[-1]
            if not columns.held[child][list(contexts)].any():
                return (price + self.fit(child, parents, [list(contexts)]).length) / BIT
            # A held value is shared with nothing else: this is more than any row can cost.
            return price / BIT + (100.0 * len(rows) if np.ptp(columns.values[child, rows]) else 0)

        return cost

    def fit(self, child: int, parents: Parents, groups: list[list[int]] | None = None) -> Fit:
        """Over the contexts where the child varies, or with each of `groups` as one context."""
        columns = self.columns
        chosen = [*parents, *range(columns.variables, len(columns.values))]
        inputs, options = columns.inputs, columns.targets[child]
        trust = columns.trust[[child, *chosen]].min(axis=0)
        rows = Rows(columns.bounds, self.known[child], trust, columns.jitter)
        if groups is None and columns.held[child].any():
            groups = np.flatnonzero(~columns.held[child])[:, None].tolist()
        if groups is not None:
            kept = columns.rows([context for group in groups for context in group])
            bounds = np.cumsum([0, *(columns.sizes[group].sum() for group in groups)])
            known = np.array([self.known[child, group].min() for group in groups])
            rows = Rows(bounds, known, trust[kept], columns.jitter[kept])
            inputs, chosen = inputs[chosen].take(kept, axis=2), list(range(len(chosen)))
            options = [each._replace(cells=each.cells.take(kept, axis=1)) for each in options]
        layouts = (
            mean_layout(len(parents), columns.smooth, columns.flags),
            spread_layout(len(parents) + columns.smooth),
        )
        for_mean, for_spread = (Inputs(each, each.features(inputs, chosen)) for each in layouts)
        fits = (fit(target, for_mean, for_spread, rows, TOLERANCE) for target in options)
        return min(fits, key=lambda each: each.length)

    def _labels(self, child: int, free: Ints) -> Ints:
        """Labels for all contexts: those that hold the child at one value form a group."""
        held = self.columns.held[child]
        if not held.any():
            return free
        labels = np.zeros(len(held), np.int64)
        labels[~held] = free
        values = self.columns.values[child, self.columns.bounds[:-1][held]]
        labels[held] = free.max() + 1 + np.unique(values, return_inverse=True)[1]
        alone = held & (self.known[child] > 0)
        labels[alone] = labels.max() + 1 + np.arange(alone.sum())
        return labels
