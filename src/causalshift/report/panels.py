"""A variable's data and fitted functions by group, in the data's own units."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from causalshift.arrays import Bools, Floats, Ints
from causalshift.errors import InputError
from causalshift.report.digest import Digest, Group
from causalshift.report.shapes import LOOKS, shortened

MOST_GROUPS = len(LOOKS)
FAR = 3  # a row this many times the central spread beyond the rest is left off the axes
LETTER = 0.055  # a letter's share of an axis
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread dots evenly with no random numbers

Range = tuple[float, float]


class Series(NamedTuple):
    group: Group
    x: Floats
    centre: Floats
    low: Floats
    high: Floats
    noise: Floats
    dots: Floats  # (rows, 2)


class Panel(NamedTuple):
    series: list[Series]
    x_label: str
    y_label: str
    x_range: Range
    y_range: Range
    by_group: bool  # x is a group's number, as the variable has no parent to go by

    def in_view(self, x: Floats, y: Floats) -> Bools:
        (left, right), (low, high) = self.x_range, self.y_range
        return (left <= x) & (x <= right) & (low <= y) & (y <= high)

    def letters(self) -> list[tuple[float, float, str]]:
        """Each group's letter at the end of its curve, raised where it would cover another."""
        if self.by_group or len(self.series) == 1:
            return []
        ends = [
            (each.x[last], each.centre[last], each.group.letter)
            for each in self.series
            for last in np.flatnonzero(self.in_view(each.x, each.centre))[-1:]
        ]
        width, height = LETTER * np.ptp([self.x_range, self.y_range], axis=1)
        placed: list[tuple[float, float, str]] = []
        for x, y, letter in sorted(ends, key=lambda end: end[1]):
            beside = [other[1] + height for other in placed if abs(other[0] - x) < width]
            placed.append((x, max([y, *beside]), letter))
        return placed


class Panels:
    """Panels for any variable of one result, each with at most `most_dots` rows."""

    def __init__(self, digest: Digest, most_dots: int) -> None:
        self._digest, self._most_dots = digest, most_dots
        self._variables, self._contexts = digest.result.variables, digest.result.contexts
        self._columns: dict[Hashable, Floats] = {}
        self._context_of_row = np.empty(0, int)
        if (sample := digest.result.sample) is not None:
            position = {label: place for place, label in enumerate(self._contexts)}
            self._columns = dict(zip(sample.columns, sample.to_numpy().T, strict=True))
            self._context_of_row = np.array([position[label] for label in sample.index])

    def of(self, variable: int) -> list[Panel]:
        """One for each parent, strongest first. A variable that was set aside has none."""
        name = shortened(self._digest.names[variable])
        groups = self._digest.groups[variable][:MOST_GROUPS]
        edges = sorted(self._digest.edges_into[variable], key=lambda edge: -edge["strength"])
        parents = [self._variables[edge["cause"]] for edge in edges]
        child = self._variables[variable]
        rows = [self._rows(group, self._most_dots // len(groups)) for group in groups]
        if not parents:
            try:
                levels = [self._level(child, *each) for each in zip(groups, rows, strict=True)]
            except InputError:
                return []
            x_range = -0.6, len(groups) - 0.4
            return [Panel(levels, "group", name, x_range, _y_range(levels), by_group=True)]
        by_group = [self._curves(child, parents, *each) for each in zip(groups, rows, strict=True)]
        y_range = _y_range([series for curves in by_group for series in curves])
        panels = []
        for edge, *series in zip(edges, *by_group, strict=True):
            x_range = _range([s.x for s in series], [s.dots[:, 0] for s in series])
            label = shortened(self._digest.names[edge["cause"]])
            panels.append(Panel(series, label, name, x_range, y_range, by_group=False))
        return panels

    def _rows(self, group: Group, most: int) -> Ints:
        rows = np.flatnonzero(np.isin(self._context_of_row, group.contexts))
        return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]

    def _values(self, variable: Hashable, rows: Ints) -> Floats:
        return self._columns[variable][rows] if len(rows) else np.empty(0)

    def _level(self, child: Hashable, group: Group, rows: Ints) -> Series:
        fit = self._digest.result.predict(child, context=self._contexts[group.contexts[0]])
        spread = (np.arange(len(rows)) * GOLDEN % 1 - 0.5) * 0.6
        dots = np.column_stack([group.number + spread, self._values(child, rows)])
        return _series(group, group.number + np.array([-0.36, 0.36]), fit.iloc[[0, 0]], dots)

    def _curves(
        self, child: Hashable, parents: list[Hashable], group: Group, rows: Ints
    ) -> list[Series]:
        """With several parents a dot is a partial residual: the curve plus the row's residual."""
        result, context = self._digest.result, self._contexts[group.contexts[0]]
        values = {parent: self._values(parent, rows) for parent in parents}
        measured = self._values(child, rows)
        partial = len(parents) > 1 and len(rows) > 0
        if partial:
            residuals = measured - result.predict(child, values, context)["centre"].to_numpy()
        found = []
        for parent, x in values.items():
            curve = result.curve(child, parent, context)
            grid = curve["x"].to_numpy()
            dots = np.column_stack([x, measured])
            if partial:
                dots[:, 1] = np.interp(x, grid, curve["centre"].to_numpy()) + residuals
                dots = dots[(grid[0] <= x) & (x <= grid[-1])]
            found.append(_series(group, grid, curve, dots))
        return found


def _series(group: Group, x: Floats, fit: pd.DataFrame, dots: Floats) -> Series:
    centre, low, high, noise = (fit[name].to_numpy() for name in Series._fields[2:6])
    return Series(group, x, centre, low, high, noise, dots)


def _y_range(series: list[Series]) -> Range:
    fitted = [each.centre + sign * each.noise for each in series for sign in (-1, 1)]
    return _range(fitted, [each.dots[:, 1] for each in series])


def _range(fitted: list[Floats], measured: list[Floats]) -> Range:
    """Every group is in view, but a few wild rows do not squeeze the rest into a corner."""
    values = [each for each in (*fitted, *measured) if len(each)]
    central = [each for each in measured if len(each)] or fitted
    ends = np.array([np.quantile(each, [0.05, 0.95], method="nearest") for each in central])
    low, high = ends.min(), ends.max()
    shown = np.concatenate(values)
    if high > low:
        shown = shown[np.abs(shown - shown.clip(low, high)) <= FAR * (high - low)]
    low, high = float(shown.min()), float(shown.max())
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 1
    return low - margin, high + margin
