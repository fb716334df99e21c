"""A variable's data and fitted functions by group, in the data's own units."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from causalshift.arrays import Bools, Floats, Ints
from causalshift.errors import InputError
from causalshift.graphs.names import text_of
from causalshift.report.axis import CENTRAL, Axis, spanning, suits_logs
from causalshift.report.digest import Digest, Group
from causalshift.report.shapes import LOOKS, shortened

MOST_GROUPS = len(LOOKS)
LETTER = 0.055  # a letter's share of an axis
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread dots evenly with no random numbers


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
    x: Axis
    y: Axis
    by_group: bool  # x is a group's number, as the variable has no parent to go by

    def in_view(self, x: Floats, y: Floats) -> Bools:
        return self.x.holds(x) & self.y.holds(y)

    def letters(self) -> list[tuple[float, float, str]]:
        """Each group's letter at the end of its curve, raised where it would cover another.

        Places are shares of the axes.
        """
        if self.by_group or len(self.series) == 1:
            return []
        ends = [
            (float(self.y.share(s.centre[last])), float(self.x.share(s.x[last])), s.group.letter)
            for s in self.series
            for last in np.flatnonzero(self.in_view(s.x, s.centre))[-1:]
        ]
        placed: list[tuple[float, float, str]] = []
        for y, x, letter in sorted(ends):
            beside = [other[1] + LETTER for other in placed if abs(other[0] - x) < LETTER]
            placed.append((x, max([y, *beside]), letter))
        return placed


class Panels:
    """Panels for any variable of one result, each with about `most_dots` rows."""

    def __init__(self, digest: Digest, most_dots: int) -> None:
        self._digest, self._most_dots = digest, most_dots
        self._variables, self._contexts = digest.result.variables, digest.result.contexts
        self._columns: dict[Hashable, Floats] = {}
        self._context_of_row = np.empty(0, int)
        if (sample := digest.result.sample) is not None:
            position = {label: place for place, label in enumerate(self._contexts)}
            self._columns = dict(zip(sample.columns, sample.to_numpy().T, strict=True))
            self._context_of_row = np.array([position[label] for label in sample.index])
        self._logs = {name for name, values in self._columns.items() if suits_logs(values)}

    def of(self, variable: int) -> list[Panel]:
        """One for each parent, strongest first. A variable that was set aside has none."""
        name = shortened(self._digest.names[variable])
        groups = self._digest.groups[variable][:MOST_GROUPS]
        edges = sorted(self._digest.edges_into[variable], key=lambda edge: -edge["strength"])
        parents = [self._variables[edge["cause"]] for edge in edges]
        child = self._variables[variable]
        rows = [self._rows(group, 1 + self._most_dots // len(groups)) for group in groups]
        if not parents:
            try:
                levels = [self._level(child, *each) for each in zip(groups, rows, strict=True)]
            except InputError:
                return []
            x = Axis("group", -0.6, len(groups) - 0.4)
            return [Panel(levels, x, _y_axis(name, levels, child in self._logs), by_group=True)]
        by_group = [
            self._curves(child, parents, *each, rows[0]) for each in zip(groups, rows, strict=True)
        ]
        panels = []
        for parent, *series in zip(parents, *by_group, strict=True):
            fitted, measured = [s.x for s in series], [s.dots[:, 0] for s in series]
            x = spanning(shortened(text_of(parent)), fitted, measured, parent in self._logs)
            y = _y_axis(name, series, child in self._logs)
            panels.append(Panel(series, x, y, by_group=False))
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
        self, child: Hashable, parents: list[Hashable], group: Group, rows: Ints, reference: Ints
    ) -> list[Series]:
        """A dot is a partial residual: the row, had its other parents been at typical values."""
        result, context = self._digest.result, self._contexts[group.contexts[0]]
        curves = [result.curve(child, parent, context) for parent in parents]
        if not len(rows):
            return [_series(group, each["x"].to_numpy(), each, np.empty((0, 2))) for each in curves]
        values = {parent: self._values(parent, rows) for parent in parents}
        # The same in every group where its rows allow, so that a gap is the mechanisms' own.
        typical = {
            parent: np.clip(np.median(self._values(parent, reference)), *np.quantile(x, CENTRAL))
            for parent, x in values.items()
        }
        measured = self._values(child, rows)
        expected = result.predict(child, values, context)["centre"].to_numpy()
        found = []
        for (parent, x), curve in zip(values.items(), curves, strict=True):
            low, high = curve["x"].iloc[[0, -1]]
            spaced = np.geomspace if parent in self._logs and low > 0 else np.linspace
            grid = spaced(low, high, len(curve))
            fit = result.predict(child, typical | {parent: np.append(grid, x)}, context)
            along = fit["centre"].to_numpy()[len(grid) :]
            if child in self._logs and min(along.min(), expected.min()) > 0:
                y = measured * along / expected
            else:
                y = measured + (along - expected)
            found.append(_series(group, grid, fit.iloc[: len(grid)], np.column_stack([x, y])))
        return found


def _series(group: Group, x: Floats, fit: pd.DataFrame, dots: Floats) -> Series:
    centre, low, high, noise = (fit[name].to_numpy() for name in Series._fields[2:6])
    return Series(group, x, centre, low, high, noise, dots)


def _y_axis(label: str, series: list[Series], log: bool) -> Axis:
    sides = (0, 1) if log else (-1, 1)
    fitted = [each.centre + side * each.noise for each in series for side in sides]
    return spanning(label, fitted, [each.dots[:, 1] for each in series], log)
