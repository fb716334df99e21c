"""The price that keeps the evidence from changes alive beside the evidence from fit.

A wrong direction needs more mechanisms, but each costs only O(log n), while a slightly wrong model
errs by O(n) either way. So each further mechanism is also charged the misfit that may be expected
of a whole variable, or less if it is faint.
"""

import math

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.fit import Fit, Part
from causalshift.codes.fast.regression import evaluate
from causalshift.runtime.compiled import compiled

MISFIT = 0.04  # nats a row
HASTE = 4.0  # times its gain, so that all clear changes cost the same and count as one each


def shift_price(fit: Fit) -> float:
    if not fit.groups.any():
        return 0.0
    rows = np.bincount(fit.groups, np.diff(fit.bounds))
    usual = fit.groups.tolist().index(np.lexsort((rows, np.bincount(fit.groups)))[-1])
    mean, logs = (
        part.regression.fitted - as_in(part, usual, fit.bounds) for part in (fit.mean, fit.spread)
    )
    gains = np.bincount(fit.groups, _divergences(mean, logs, fit.sd, fit.bounds))
    return float(np.minimum(HASTE * gains, MISFIT * len(fit.sd)).sum())


def as_in(part: Part, context: int, bounds: Ints) -> Floats:
    """What one context's function and intercept give on every row."""
    found, alike = part.regression, np.full(len(bounds) - 1, context)
    return evaluate(
        part.features, found.weights, found.functions[alike], found.intercepts[alike], bounds
    )


@compiled
def _divergences(gap: Floats, log_ratio: Floats, sd: Floats, bounds: Ints) -> Floats:
    """By context, a symmetric divergence between two Gaussians that no one row can dominate."""
    totals = np.zeros(len(bounds) - 1)
    for c in range(len(totals)):
        for i in range(bounds[c], bounds[c + 1]):
            if abs(gap[i]) + abs(log_ratio[i]) > 1e-9:
                ratio = math.exp(min(max(log_ratio[i], -20.0), 20.0))
                totals[c] += math.log((ratio + 1 / ratio + ratio * (gap[i] / sd[i]) ** 2) / 2)
    return totals
