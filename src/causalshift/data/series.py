"""How long a series remembers its past, and which of its rows to keep."""

import numpy as np
import pandas as pd

from causalshift.arrays import Floats, Ints
from causalshift.data.columns import Columns

_FORGOTTEN = 0.1  # an autocorrelation below this no longer matters
_SURE = 4.0  # standard errors; independent rows should hardly ever seem to have a memory
_ROWS_KEPT = 50  # of each context, however slow its series


def thin(columns: Columns, series: list[Ints], notes: list[str]) -> Ints:
    """Rows as far apart as most columns remember. `series`: each context's rows in time order."""
    sizes = np.array([len(rows) for rows in series])
    memories = np.sort([memory(values, series) for values in columns.values()], axis=0)
    steps = np.minimum(memories[(len(columns) - 1) // 2], sizes // _ROWS_KEPT).clip(1)
    keep = np.concatenate(
        [rows[step // 2 :: step] for rows, step in zip(series, steps, strict=True)]
    )
    if steps.max() > 1:
        spacing = f"{steps.min()} to {steps.max()}" if steps.min() < steps.max() else steps.max()
        notes.append(
            f"Neighbouring rows depend on each other in most columns (drift or held values), so "
            f"one in {spacing} was kept: {len(keep):,} of {sizes.sum():,}."
        )
    return keep


def memory(values: Floats, series: list[Ints]) -> Ints:
    """For each context, the first lag at which the column has forgotten its past."""
    curves = [_autocorrelation(values[rows]) for rows in series]
    sizes = np.array([len(rows) for rows in series])
    first = np.array([curve[1] for curve in curves]) + 1 / sizes  # unbiased for independent rows
    # Short contexts show together what none of them shows alone.
    sure = (abs(first) * np.sqrt(sizes) > _SURE) | (abs(first @ sizes) > _SURE * sizes.sum() ** 0.5)
    fades = [
        1 + np.argmax(curve[1:] * np.sign(curve[1]) ** np.arange(1, len(curve)) < _FORGOTTEN)
        for curve in curves
    ]
    return np.where(sure, fades, 1)


def _autocorrelation(values: Floats) -> Floats:
    """Of the ranks, so that neither units nor outliers matter. It ends in a zero."""
    ranks = pd.Series(values).rank().to_numpy() - (len(values) + 1) / 2
    power = np.abs(np.fft.rfft(ranks, 1 << (2 * len(ranks)).bit_length())) ** 2
    covariance = np.append(np.fft.irfft(power)[: len(ranks)], 0)
    return covariance / covariance[0] if ranks.any() else covariance
