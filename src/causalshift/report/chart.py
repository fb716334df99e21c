"""A panel as shapes with axes, for the page. Matplotlib draws axes of its own."""

from collections.abc import Iterator

import numpy as np

from causalshift.arrays import Floats
from causalshift.report.panels import Panel, Series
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
    def at(x: Floats, y: Floats) -> Floats:
        return np.column_stack([_across(panel.x.share(x)), _up(panel.y.share(y))])

    shapes = list(_axes(panel))
    for series in panel.series:
        x, y = series.dots[panel.in_view(*series.dots.T)].T
        shapes.append(Dots(at(x, y).round(), look_of(series.group.number).colour, 4, DOT_OPACITY))
    for series in panel.series:
        look = look_of(series.group.number)
        x, centre, low, high, noise = _knots(series, panel)
        if not len(x):
            continue
        band = np.vstack([at(x, low), at(x, high)[::-1]]).round()
        shapes.append(Area(band, look.colour, BAND_OPACITY))
        for edge in (centre - noise, centre + noise):
            if (shown := panel.y.holds(edge)).any():
                shapes.append(Line(at(x[shown], edge[shown]), look.colour, 0.6))
        shapes.append(Line(at(x, centre), look.colour, 2.2, look.dashes))
    for left, middle, letter in panel.letters():
        shapes.append(Text(float(_across(left)) + 4, float(_up(middle)), letter, bold=True))
    return Picture(shapes, WIDTH, HEIGHT)


def _across(share: Floats | float) -> Floats:
    return LEFT + (RIGHT - LEFT) * np.asarray(share).clip(0, 1)


def _up(share: Floats | float) -> Floats:
    return BOTTOM - (BOTTOM - TOP) * np.asarray(share).clip(0, 1)


def _knots(series: Series, panel: Panel) -> Floats:
    columns = np.array([series.x, series.centre, series.low, series.high, series.noise])
    columns = columns[:, panel.in_view(series.x, series.centre)]
    count = columns.shape[1]
    return columns[:, np.linspace(0, count - 1, min(count, MOST_KNOTS)).round().astype(int)]


def _axes(panel: Panel) -> Iterator[Shape]:
    yield Box(LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP, "none", RULE)
    groups = [(float(each.group.number), each.group.letter) for each in panel.series]
    for value, label in groups if panel.by_group else panel.x.ticks():
        x = float(_across(panel.x.share(value)))
        yield Line([(x, BOTTOM), (x, BOTTOM + 4)], FAINT)
        yield Text(x, BOTTOM + 13, label, "middle", FAINT, 11)
    for value, label in panel.y.ticks():
        y = float(_up(panel.y.share(value)))
        yield Line([(LEFT - 4, y), (LEFT, y)], FAINT)
        yield Text(LEFT - 6, y, label, "end", FAINT, 11)
    x_title, y_title = (axis.label + " (log scale)" * axis.log for axis in (panel.x, panel.y))
    yield Text((LEFT + RIGHT) / 2, HEIGHT - 10, x_title, "middle")
    yield Text(9, (TOP + BOTTOM) / 2, y_title, "middle", angle=90)
