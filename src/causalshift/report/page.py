"""The report: one HTML page that needs nothing beside it."""

import base64
import hashlib
from importlib.resources import files

from markupsafe import Markup

from causalshift.report import words
from causalshift.report.digest import Digest
from causalshift.report.graph import neighbourhood, whole_graph
from causalshift.report.groups import group_map
from causalshift.report.shapes import Line, Picture, look_of
from causalshift.report.svg import svg
from causalshift.result.answer import Result

DOTS_A_PAGE = 90_000  # at about 10 bytes each
DOTS_A_PANEL = 900


def graph_svg(result: Result) -> str:
    return str(svg(whole_graph(Digest(result)), "The causal graph", links=False))


def render(result: Result) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from causalshift.report.chart import chart
    from causalshift.report.panels import Panels
    from causalshift.report.rerun import call

    digest = Digest(result)
    panel_count = sum(len(edges) or 1 for edges in digest.edges_into)
    panels = Panels(digest, min(DOTS_A_PANEL, DOTS_A_PAGE // panel_count))
    folder = files(__package__) / "templates"
    script = (folder / "page.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        digest=digest,
        result=result,
        words=words,
        svg=svg,
        chart=chart,
        panels=panels,
        neighbourhood=neighbourhood,
        swatch=_swatch,
    )
    return templates.get_template("page.html").render(
        graph=whole_graph(digest),
        group_map=group_map(digest),
        has_rows=result.sample is not None,
        p_values=result.p_values or {},
        support=result.partition_support,
        call=call(result.settings),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _swatch(group: int) -> Markup:
    look = look_of(group)
    line = Line([(0, 5), (34, 5)], look.colour, 3, look.dashes)
    return svg(Picture([line], 34, 10), "The group's line")
