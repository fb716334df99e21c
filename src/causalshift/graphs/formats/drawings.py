"""Dagitty and Mermaid. An edge that is given both ways is drawn once, with no arrow."""

import re
from collections.abc import Iterator

import networkx as nx

from causalshift.errors import InputError


def to_dagitty(graph: nx.DiGraph) -> str:
    def quoted(name: str) -> str:
        if name in ("graph", "node") or name.endswith("\\") or not name.isprintable():
            raise InputError(f"dagitty cannot read the name {name!r}. Rename it, or choose DOT.")
        return '"' + name.replace('"', '\\"') + '"'

    edges = list(drawn_edges(graph))
    lines = [*map(quoted, graph)]
    lines += [f"{quoted(a)} {'->' if arrow else '--'} {quoted(b)}" for a, b, arrow, _ in edges]
    return block("dag {" if all(edge[2] for edge in edges) else "pdag {", lines) + "}\n"


def to_mermaid(graph: nx.DiGraph) -> str:
    def label(name: str) -> str:
        return re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", name) or " "

    links = {
        (True, True): "-->",
        (True, False): "-.->",
        (False, True): "---",
        (False, False): "-.-",
    }
    key = {name: f"n{number}" for number, name in enumerate(graph)}
    lines = [f'{key[name]}["{label(name)}"]' for name in graph]
    lines += [f"{key[a]} {links[arrow, sure]} {key[b]}" for a, b, arrow, sure in drawn_edges(graph)]
    return block("flowchart TD", lines)


def drawn_edges(graph: nx.DiGraph) -> Iterator[tuple[str, str, bool, bool]]:
    """Cause, effect, whether it is directed, and whether it is decided."""
    drawn: set[tuple[str, str]] = set()
    for cause, effect, decided in graph.edges(data="decided", default=True):
        if (effect, cause) not in drawn:
            drawn.add((cause, effect))
            yield cause, effect, not graph.has_edge(effect, cause), decided


def block(head: str, lines: list[str]) -> str:
    return "\n  ".join([head, *lines]) + "\n"
