"""Telling values that were held over several rows from values that were rounded or chosen."""

from itertools import pairwise, starmap
from statistics import median_high

import numpy as np

from causalshift.arrays import Floats, Ints

_FEWEST_TO_JUDGE = 12  # distinct values; fewer may be levels that someone chose
_JUDGED_ROWS = 20_000
_IRREGULAR = 0.8  # median |log ratio| of neighbouring gaps: 0 on a grid, 1.1 for random numbers
_LEAST_KEPT = 30
_TOGETHER = 1 / 3  # of a reading's rows; two gauges that are read out of step still share half


def without_holding(columns: list[Floats], rows: list[Ints], notes: list[str]) -> list[Ints]:
    """Of each context's shuffled rows, as many as the gauges have readings.

    A gauge that is logged more often than it is read repeats each reading. Such repeats would
    make any two gauges look related, in whatever order the rows come.
    """
    judged = max(rows, key=len)[:_JUDGED_ROWS]
    counts = [_repeats(column[judged]) for column in columns]
    held = [column[judged] for column, count in zip(columns, counts, strict=True) if count > 1]
    if len(held) < max(2, len(columns) / 3):
        return rows
    repeats = median_high(count for count in counts if count > 1)
    if median_high(starmap(_joint_repeats, pairwise(held))) < _TOGETHER * repeats:
        return rows  # levels such as doses or prices, which recur each on its own
    kept = [each[: max(len(each) // repeats, _LEAST_KEPT)] for each in rows]
    if sum(map(len, kept)) < sum(map(len, rows)):
        notes.append(
            f"Many columns hold each reading for about {repeats} rows, so one row in {repeats} was "
            "used. If the rows are a time series, name its clock with `time`."
        )
    return kept


def _repeats(values: Floats) -> int:
    """How often a typical row's value occurs, where the values lie on no grid to explain it."""
    ascending = np.sort(values)
    starts = np.flatnonzero(ascending[1:] != ascending[:-1]) + 1
    if not _FEWEST_TO_JUDGE <= len(starts) <= len(values) / 2:
        return 1
    gaps = np.log(np.maximum(np.diff(ascending[starts] / 2), 1e-300))
    irregular = np.median(np.abs(np.diff(gaps))) > _IRREGULAR
    counts = np.sort(np.diff(starts))[:-1]  # the commonest value may be a floor, or zero
    return int(np.median(np.repeat(counts, counts))) if irregular else 1


def _joint_repeats(first: Floats, second: Floats) -> float:
    """How often a typical row's pair of values occurs."""
    counts = np.unique(first + 1j * second, return_counts=True)[1]
    return float(np.median(np.repeat(counts, counts)))
