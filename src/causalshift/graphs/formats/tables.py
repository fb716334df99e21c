"""Graphs as tables: a row an edge, or a labelled adjacency matrix whose rows are causes."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import networkx as nx
import pandas as pd

from causalshift.errors import InputError, listed
from causalshift.graphs.names import as_text
from causalshift.runtime.separator import SEPARATORS, separator_of

_ENDS = (("cause", "effect"), ("source", "target"), ("from", "to"), ("parent", "child"))
# A spreadsheet would run such a cell as a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*[\s=+\-@]")
_NUMBERS = {"true": 1.0, "false": 0.0}


def to_edge_csv(graph: nx.DiGraph) -> str:
    columns = list(dict.fromkeys(key for *_, row in graph.edges(data=True) for key in row))
    rows = ([a, b, *map(row.get, columns)] for a, b, row in graph.edges(data=True))
    return as_csv([["cause", "effect", *columns], *rows])


def to_adjacency_csv(graph: nx.DiGraph) -> str:
    rows = ([cause, *(int(effect in graph[cause]) for effect in graph)] for cause in graph)
    return as_csv([["", *graph], *rows])


def from_csv(text: str) -> nx.DiGraph:
    delimiter = _separator(text)
    try:
        lines = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True
        )
        numbered = [
            (lines.line_num, [_unguarded(cell) for cell in row]) for row in lines if any(row)
        ]
    except csv.Error as error:
        raise InputError(f"line {lines.line_num}: {error}.") from error
    if not numbered:
        raise InputError("it is empty. An edge list starts with the line cause,effect.")
    header, *rows = (row for _, row in numbered)
    for number, row in numbered:
        if len(row) != len(header):
            raise InputError(f"line {number} has {len(row)} cells, and the header {len(header)}.")
    while len(header) > 2 and not any(row[-1] for _, row in numbered):  # a separator ends each row
        for _, row in numbered:
            row.pop()
    frame = pd.DataFrame(rows, columns=header, dtype=object)
    causes = [row[0] for row in rows]
    if sorted(causes) == sorted(header[1:]) and (header[0] == "" or not _ends(frame)):
        frame = frame.iloc[:, 1:].set_axis(causes)
    elif header[0] == "" and not _ends(frame) and (odd := set(causes) ^ set(header[1:])):
        raise InputError(
            f"the matrix has {listed(sorted(odd))} only as a row or only as a column. Give the "
            "same names on both; or a row an edge, under the header cause,effect."
        )
    return from_frame(frame)


def _separator(text: str) -> str:
    """Names may hold any sign, but the true one is in the header, and first in a matrix's."""
    lines = text.lstrip("\r\n ").split("\n")
    if lines[0].startswith(SEPARATORS):
        return lines[0][0]
    return separator_of(lines, [each for each in SEPARATORS if each in lines[0]] or SEPARATORS)


def from_frame(frame: pd.DataFrame) -> nx.DiGraph:
    rows, columns = ([as_text(name) for name in axis] for axis in frame.axes)
    if columns and sorted(rows) == sorted(columns):
        return _from_adjacency(frame.iloc[[rows.index(name) for name in columns]])
    if not (ends := _ends(frame)):
        raise InputError(
            f"a table with the columns {listed(frame.columns)} is no graph. Give a row an edge, "
            "under the header cause,effect; or a matrix with the same names on its rows (causes) "
            "and columns (effects)."
        )
    edges = list(zip(*(frame.iloc[:, end].tolist() for end in ends), strict=True))
    for edge in edges:
        if any(pd.isna(name) is True or name == "" for name in edge):
            raise InputError(f"the edge {edge!r} lacks a name. Give each a cause and an effect.")
    graph = nx.DiGraph()
    graph.add_edges_from(edges)
    return graph


def _ends(frame: pd.DataFrame) -> tuple[int, int] | None:
    """Where the causes and the effects of an edge list stand."""
    header = [as_text(name).strip().casefold() for name in frame.columns]
    for cause, effect in _ENDS:
        if cause in header and effect in header:
            return header.index(cause), header.index(effect)
    return None


def _from_adjacency(frame: pd.DataFrame) -> nx.DiGraph:
    """Rows are in the order of the columns."""
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()]
        raise InputError(f"the matrix repeats the name {listed(repeated)}. Give each name once.")
    graph = nx.DiGraph()
    graph.add_nodes_from(frame.columns)
    for cause, row in zip(frame.columns, frame.to_numpy().tolist(), strict=True):
        for effect, cell in zip(frame.columns, row, strict=True):
            if math.isnan(weight := _number(cell)):
                raise InputError(
                    f"the matrix holds {cell!r} in row {cause!r}, column {effect!r}. "
                    "Give 1 for an edge and 0 for none."
                )
            if weight:
                graph.add_edge(cause, effect)
    return graph


def _number(cell: Any) -> float:
    try:
        return float(_NUMBERS.get(str(cell).lower(), str(cell).replace(",", ".")))
    except (TypeError, ValueError):
        return math.nan


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def _guarded(cell: Any) -> Any:
    if isinstance(cell, float) and math.isnan(cell):
        return ""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
