"""From time series to rows that are about independent."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from causalshift.arrays import Floats, Ints
from causalshift.data.columns import Columns
from causalshift.data.limits import MIN_CONTEXT_ROWS
from causalshift.errors import listed

_FORGOTTEN = 0.1  # an autocorrelation below this no longer matters
_SURE = 4.0  # standard errors; independent rows should hardly ever be thinned
_DRIFT = 1 / 15  # a memory above this share of a context is that of a random walk or a trend
_JUMP = 6.0  # spreads; a random walk does not wander this far from one context to the next


def thin(columns: Columns, series: list[Ints], notes: list[str]) -> tuple[Ints, Columns]:
    """The rows to keep, and their values. `series` holds each context's rows in time order."""
    sizes = np.array([len(rows) for rows in series])
    memory = {name: _memory(values, series) for name, values in columns.items()}
    steps = np.minimum(np.max(list(memory.values()), axis=0), sizes // MIN_CONTEXT_ROWS)
    thinned = [rows[step // 2 :: step] for rows, step in zip(series, steps, strict=True)]
    keep = np.concatenate(thinned)
    kept = {name: values[keep] for name, values in columns.items()}
    if steps.max() == 1:
        return keep, kept

    slow = sorted(
        (name for name in memory if memory[name].max() > 1), key=lambda n: -memory[n].sum()
    )
    spacing = f"{steps.min()} to {steps.max()}" if steps.min() < steps.max() else steps.max()
    notes.append(
        f"Neighbouring rows depend on each other (drift or held values), so one in {spacing} was "
        f"kept: {len(keep):,} of {sizes.sum():,}. The slowest columns are {listed(slow, 5)}; "
        "without them (`exclude`) more rows would stay."
    )
    drifting: list[Hashable] = [
        name for name in slow if _drifts(columns[name], series, memory[name])
    ]
    if drifting and len(series) > 1:
        codes = np.repeat(np.arange(len(series)), [len(rows) for rows in thinned])
        kept |= {name: _levelled(kept[name], codes) for name in drifting}
        notes.append(
            f"Column {listed(drifting)} drifts, so its differences of level and spread between "
            "contexts were removed, but for large jumps. To learn more from such a series, give "
            "its steps (the differences between neighbouring rows)."
        )
    return keep, kept


def _memory(values: Floats, series: list[Ints]) -> Ints:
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


def _drifts(values: Floats, series: list[Ints], memory: Ints) -> bool:
    """Is the memory long, and longer than holding each value explains?"""
    rows = np.concatenate(series)
    held = len(rows) / (1 + np.count_nonzero(np.diff(values[rows])))
    return bool((memory - 1).sum() > _DRIFT * len(rows) and memory.mean() > 2 * held)


def _levelled(values: Floats, codes: Ints) -> Floats:
    """Contexts brought to a common level and spread: over any one stretch, a drift has its own.

    A context that is constant, or too far off to have drifted there, stays as it is.
    """
    by_context = pd.Series(values).groupby(codes)
    levels = by_context.mean().to_numpy()
    offsets = values - levels[codes]
    spreads = np.bincount(codes, np.abs(offsets)) / np.bincount(codes)
    level, spread = np.median(levels), np.median(spreads)
    moved = (np.abs(levels - level) <= _JUMP * spreads.mean() * np.sqrt(len(levels))) & (spread > 0)
    moved &= (by_context.nunique() > 1).to_numpy()
    scales = spread / np.where(moved, spreads, np.inf)
    return np.where(moved[codes], level + offsets * scales[codes], values)
