"""The sign and the strength of each parent's effect."""

import numpy as np

from causalshift.codes.fast.design import STRIDE
from causalshift.mechanisms.groups import GroupedFit

STEPS = 8  # slices of the parent's range between which the effect's rises and falls are summed
ONE_WAY = 0.8  # the share of that movement which must be net, for a sign


def effect(grouped: GroupedFit, slot: int) -> tuple[str, float]:
    """Strength is the spread of the parent's share of the mean over that of the child.

    Both are taken within groups of contexts, and on the fitted scale.
    """
    fit, layout = grouped.fit, grouped.fit.mean.layout
    found = fit.mean.regression
    involved = (layout.terms // STRIDE == slot).any(axis=0)
    explained = total = net = gross = 0.0
    for group in range(grouped.varying):
        span = grouped.span(group)
        weights = found.weights[found.functions[group]] * involved
        share, rows = weights @ fit.mean.features[:, span], span.stop - span.start
        explained += rows * share.var()
        total += rows * (found.fitted[span].var() + np.mean(fit.sd[span] ** 2))
        parent = grouped.columns.values[grouped.parents[slot], grouped.rows[span]]
        cuts = np.unique(np.arange(STEPS + 1) * rows // STEPS)
        moves = np.diff(np.add.reduceat(share[np.argsort(parent)], cuts[:-1]) / np.diff(cuts))
        net, gross = net + rows * moves.sum(), gross + rows * np.abs(moves).sum()
    sign = "mixed" if abs(net) <= ONE_WAY * gross else "raises" if net > 0 else "lowers"
    return sign, float(np.sqrt(explained / total))
