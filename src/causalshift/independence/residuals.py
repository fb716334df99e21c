"""Invariant residuals (Heinze-Deml et al. 2018): one fit to both contexts leaves them alike.

In each test `y` is the 0/1 column that tells the two contexts apart.
"""

import numpy as np
from scipy.special import stdtr

from causalshift.arrays import Floats
from causalshift.independence.columns import ROUNDING, regressed_out, standardised

_MOST_KNOTS = 8
_ROWS_PER_TERM = 10


def linear_residuals(x: Floats, y: Floats, z: Floats) -> float:
    """Welch's test of the residuals' means, and of their spreads, with Bonferroni's factor 2."""
    residuals, freedom = regressed_out(standardised(x)[:, 0], z)
    samples = residuals[y[:, 0] == 0], residuals[y[:, 0] == 1]
    if min(freedom, *map(len, samples)) < 3 or (residuals**2).sum() <= ROUNDING * len(x):
        return np.nan
    spreads = (np.abs(sample - np.median(sample)) for sample in samples)
    return float(np.minimum(2 * np.minimum(_welch(*samples), _welch(*spreads)), 1))


def additive_residuals(x: Floats, y: Floats, z: Floats) -> float:
    """The same, after a sum of cubic splines with knots at quantiles."""
    terms = min(len(z) // (_ROWS_PER_TERM * max(z.shape[1], 1)), _MOST_KNOTS + 3)
    columns = standardised(z)
    powers = [columns**power for power in range(1, min(max(terms, 1), 3) + 1)]
    knots = np.quantile(columns, np.linspace(0, 1, max(terms - 1, 2))[1:-1], axis=0)
    bends = [np.maximum(columns - knot, 0) ** 3 for knot in knots]
    return linear_residuals(x, y, np.hstack([*powers, *bends]))


def _welch(a: Floats, b: Floats) -> float:
    # The floor lets two constants be compared: the residuals have at most unit variance.
    errors = np.array([(sample.var(ddof=1) + ROUNDING) / len(sample) for sample in (a, b)])
    freedom = errors.sum() ** 2 / (errors**2 / [len(a) - 1, len(b) - 1]).sum()
    return float(2 * stdtr(freedom, -abs(a.mean() - b.mean()) / np.sqrt(errors.sum())))
