"""Fisher's test of zero partial correlation."""

import numpy as np
from scipy.special import fdtrc, ndtr

from causalshift.arrays import Floats
from causalshift.independence.columns import ROUNDING, regressed_out, standardised


def fisher_z(x: Floats, y: Floats, z: Floats) -> float:
    """x is one column. For a y of several, such as the contexts' indicators, the F-test."""
    x = standardised(x)
    given_z, freedom = regressed_out(x, z)
    given_both, remaining = regressed_out(x, np.hstack([y, z]))
    before, after = (given_z**2).sum(), (given_both**2).sum()
    added = freedom - remaining
    if remaining < 2 or added < 1 or before <= ROUNDING * len(x):
        return np.nan
    explained = np.clip(1 - after / before, 0, 1 - 1e-15)
    if added == 1:
        return float(2 * ndtr(-np.sqrt(remaining - 1) * np.arctanh(np.sqrt(explained))))
    return float(fdtrc(added, remaining, explained / (1 - explained) * remaining / added))
