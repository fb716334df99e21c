"""The report's pictures as matplotlib figures. They need no display, and leave pyplot alone."""

from collections.abc import Hashable, Sequence
from io import BytesIO
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path

from causalshift.errors import InputError
from causalshift.graphs.names import Positions
from causalshift.report import words
from causalshift.report.chart import BAND_OPACITY, DOT_OPACITY
from causalshift.report.digest import Digest
from causalshift.report.graph import whole_graph
from causalshift.report.groups import group_map
from causalshift.report.panels import Panel, Panels
from causalshift.report.shapes import (
    Area,
    Box,
    Dashes,
    Dots,
    Line,
    Part,
    Picture,
    Shape,
    Text,
    look_of,
    shortened,
    stack,
)
from causalshift.result.answer import Result

DPI = 100
POINTS = 72 / DPI  # in a pixel
LARGEST_SIDE = 8000  # pixels; a larger picture gets fewer dots an inch
MOST_DOTS = 2000
COLUMNS = 3
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # "$x$" is a name
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class NotebookFigure(Figure):
    """Shows itself in a notebook whether or not pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def plot(result: Result, variable: Hashable = None) -> Figure:
    digest = Digest(result)
    if variable is not None:
        return _mechanism(digest, Positions("variable", result.variables)(variable))
    pictures = [whole_graph(digest), *([group_map(digest)] if digest.changed else [])]
    return _figure_of(stack(pictures, gap=20))


def _figure_of(picture: Picture) -> Figure:
    dpi = DPI * min(1, LARGEST_SIDE / max(picture.width, picture.height))
    figure = NotebookFigure((picture.width / DPI, picture.height / DPI), dpi)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, picture.width), ylim=(picture.height, 0))
    axes.set_axis_off()
    _draw(axes, picture.shapes, 0, 0)
    return figure


def _draw(axes: Axes, shapes: Sequence[Shape], left: float, top: float) -> None:
    """Everything but text is a patch, so that it is painted in the order given."""
    for shape in shapes:
        match shape:
            case Part():
                _draw(axes, shape.shapes, left + shape.x, top + shape.y)
            case Text(x, y, text, anchor, colour, size, bold, angle):
                axes.text(
                    *(left + x, top + y, text),
                    ha=ALIGNMENTS[anchor],
                    va="center_baseline",
                    weight="bold" if bold else "normal",
                    rotation_mode="anchor",
                    color=colour,
                    size=size * POINTS,
                    rotation=angle,
                    **AS_TEXT,
                )
            case Box(x, y, width, height, fill, outline, thickness, radius):
                style = f"round,pad=0,rounding_size={radius}"
                box = FancyBboxPatch((left + x, top + y), width, height, style, fc=fill, ec=outline)
                axes.add_artist(box).set(linewidth=thickness * POINTS)
            case Line(points, colour, thickness, dashes, curved):
                vertices = np.add(points, (left, top))
                codes = [Path.MOVETO] + [Path.CURVE4 if curved else Path.LINETO] * len(vertices[1:])
                line = PathPatch(Path(vertices, codes), fill=False, ec=colour)
                axes.add_artist(line).set(**_stroke(thickness, dashes))
            case Area(points, fill, opacity):
                axes.add_artist(Polygon(np.add(points, (left, top)), fc=fill, alpha=opacity, lw=0))
            case Dots(points, fill, diameter, opacity):
                for centre in np.add(points, (left, top)):
                    disc = Path.circle(centre, diameter / 2)
                    axes.add_artist(PathPatch(disc, fc=fill, alpha=opacity, lw=0))


def _stroke(thickness: float, dashes: Dashes) -> dict[str, Any]:
    """Matplotlib measures dashes in line widths."""
    pattern = (0, tuple(dash / thickness for dash in dashes)) if dashes else "solid"
    return {"linewidth": thickness * POINTS, "linestyle": pattern}


def _mechanism(digest: Digest, variable: int) -> Figure:
    panels = Panels(digest, MOST_DOTS).of(variable)
    if not panels:
        raise InputError(
            f"{digest.names[variable]!r} was set aside, so it has no mechanism to plot. "
            "The result's notes say why."
        )
    columns, rows = min(COLUMNS, len(panels)), ceil(len(panels) / COLUMNS)
    groups = [series.group for series in panels[0].series]
    size = max(6, 3.8 * columns), 3.2 * rows + 0.5 + 0.22 * len(groups)
    figure = NotebookFigure(size, DPI, layout="constrained")
    for place, panel in enumerate(panels, start=1):
        _draw_panel(figure.add_subplot(rows, columns, place), panel)
    labels = [f"{g.letter}: {shortened(words.contexts(digest, g.contexts), 70)}" for g in groups]
    lines = figure.axes[0].get_legend_handles_labels()[0]
    title = words.left_out_groups(digest, variable, len(groups)) or None
    legend = figure.legend(
        lines, labels, loc="outside lower left", frameon=False, handlelength=3, title=title
    )
    for text in legend.get_texts():
        text.set(**AS_TEXT)
    return figure


def _draw_panel(axes: Axes, panel: Panel) -> None:
    x_scale, y_scale = ("log" if axis.log else "linear" for axis in (panel.x, panel.y))
    axes.set(xscale=x_scale, yscale=y_scale)
    axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    for group, x, centre, low, high, noise, dots in panel.series:
        colour, _, dashes = look_of(group.number)
        axes.scatter(dots[:, 0], dots[:, 1], s=9, color=colour, alpha=DOT_OPACITY, linewidths=0)
        axes.fill_between(x, low, high, color=colour, alpha=BAND_OPACITY, linewidth=0)
        for edge in (centre - noise, centre + noise):
            axes.plot(x, np.where(panel.y.holds(edge), edge, np.nan), color=colour, linewidth=0.5)
        axes.plot(x, centre, color=colour, label=group.letter, zorder=3, **_stroke(2.6, dashes))
    for left, middle, letter in panel.letters():
        axes.text(left, middle, f" {letter}", va="center", weight="bold", transform=axes.transAxes)
    if panel.by_group:
        axes.set_xticks(range(len(panel.series)), [each.group.letter for each in panel.series])
    axes.set_xlabel(panel.x.label, **AS_TEXT)
    axes.set_ylabel(panel.y.label, **AS_TEXT)
    axes.spines[["top", "right"]].set_visible(False)
