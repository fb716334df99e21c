"""A panel as shapes with axes, for the page. Matplotlib draws axes of its own."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from causalshift.arrays import Floats
from causalshift.report.panels import Panel, Range, Series
from causalshift.report.shapes import (
    FAINT,
    RULE,
    Area,
    Box,
    Dots,
    Line,
    Picture,
    Shape,
    Text,
    look_of,
)

WIDTH, HEIGHT = 356, 280
LEFT, RIGHT, TOP, BOTTOM = 66, WIDTH - 20, 8, HEIGHT - 42
MOST_KNOTS = 28  # of a curve: more would only add to the page's size
DOT_OPACITY, BAND_OPACITY = 0.4, 0.25


def chart(panel: Panel) -> Picture:
    def at(x: ArrayLike, y: ArrayLike) -> Floats:
        across = np.interp(np.asarray(x), panel.x_range, (LEFT, RIGHT))
        return np.column_stack([across, np.interp(np.asarray(y), panel.y_range, (BOTTOM, TOP))])

    shapes = list(_axes(panel))
    for series in panel.series:
        x, y = series.dots[panel.in_view(*series.dots.T)].T
        shapes.append(Dots(at(x, y).round(), look_of(series.group.number).colour, 4, DOT_OPACITY))
    for series in panel.series:
        look = look_of(series.group.number)
        x, centre, low, high, noise = _in_view(series, panel)
        if not len(x):
            continue
        band = np.vstack([at(x, low), at(x, high)[::-1]]).round()
        shapes.append(Area(band, look.colour, BAND_OPACITY))
        for edge in (centre - noise, centre + noise):
            shapes.append(Line(at(x, edge), look.colour, 0.6))
        shapes.append(Line(at(x, centre), look.colour, 2.2, look.dashes))
    for *end, letter in panel.letters():
        ((left, middle),) = at(*end)
        shapes.append(Text(left + 4, middle, letter, bold=True))
    return Picture(shapes, WIDTH, HEIGHT)


def _in_view(series: Series, panel: Panel) -> Floats:
    columns = np.array([series.x, series.centre, series.low, series.high, series.noise])
    columns = columns[:, panel.in_view(series.x, series.centre)]
    knots = columns.shape[1]
    return columns[:, np.linspace(0, knots - 1, min(knots, MOST_KNOTS)).round().astype(int)]


def _axes(panel: Panel) -> Iterator[Shape]:
    yield Box(LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP, "none", RULE)
    groups = [(float(each.group.number), each.group.letter) for each in panel.series]
    for value, label in groups if panel.by_group else _ticks(panel.x_range):
        x = float(np.interp(value, panel.x_range, (LEFT, RIGHT)))
        yield Line([(x, BOTTOM), (x, BOTTOM + 4)], FAINT)
        yield Text(x, BOTTOM + 13, label, "middle", FAINT, 11)
    for value, label in _ticks(panel.y_range):
        y = float(np.interp(value, panel.y_range, (BOTTOM, TOP)))
        yield Line([(LEFT - 4, y), (LEFT, y)], FAINT)
        yield Text(LEFT - 6, y, label, "end", FAINT, 11)
    yield Text((LEFT + RIGHT) / 2, HEIGHT - 10, panel.x_label, "middle")
    yield Text(9, (TOP + BOTTOM) / 2, panel.y_label, "middle", angle=90)


def _ticks(span: Range) -> list[tuple[float, str]]:
    """Round values in the span, each with digits enough to tell it from the next."""
    low, high = span
    values = MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high)
    step = values[1] - values[0]
    largest = max(abs(low), abs(high), step)
    digits = math.floor(math.log10(largest)) - math.floor(math.log10(step * 1.01)) + 1
    spec = f".{digits if largest >= 1e6 else max(digits, 6)}g"
    return [
        (value, format(value if abs(value) > step / 2 else 0, spec).replace("-", "−"))
        for value in values
        if low <= value <= high
    ]
