"""Writing GraphML and GML, through networkx. Edges keep their attributes."""

import io
import math
import re

import networkx as nx

from causalshift.errors import InputError

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_graphml(graph: nx.DiGraph) -> str:
    for name in filter(_NOT_IN_XML.search, graph):
        raise InputError(f"GraphML cannot hold the name {name!r}. Rename it, or choose GML.")
    file = io.BytesIO()
    nx.write_graphml_xml(_finite(graph), file, named_key_ids=True)
    return file.getvalue().decode()


def to_gml(graph: nx.DiGraph) -> str:
    return "\n".join(nx.generate_gml(_finite(graph))) + "\n"


def _finite(graph: nx.DiGraph) -> nx.DiGraph:
    """Readers disagree on how infinity and NaN are spelt, so such attributes are left out."""
    graph = graph.copy()
    for *_, row in graph.edges(data=True):
        for key in [k for k, v in row.items() if isinstance(v, float) and not math.isfinite(v)]:
            del row[key]
    return graph
