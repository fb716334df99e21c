"""Graph files. Each format has a writer to text, and most have a reader from text."""

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx as nx

from causalshift.errors import InputError, listed, unknown
from causalshift.graphs.formats import drawings, markup, tables
from causalshift.graphs.names import spellings
from causalshift.graphs.records import decode, saved_result
from causalshift.runtime.files import FilePath, read_text

WRITERS: dict[str, Callable[[nx.DiGraph], str]] = {
    "csv": tables.to_edge_csv,
    "adjacency": tables.to_adjacency_csv,
    "dot": drawings.to_dot,
    "graphml": markup.to_graphml,
    "gml": markup.to_gml,
    "dagitty": drawings.to_dagitty,
    "mermaid": drawings.to_mermaid,
}
READERS: dict[str, Callable[[str], nx.Graph]] = {
    ".csv": tables.from_csv,
    ".tsv": lambda text: tables.from_csv(text, "\t"),
    ".dot": drawings.from_dot,
    ".gv": drawings.from_dot,
    ".graphml": markup.from_graphml,
    ".gml": markup.from_gml,
}


def write(graph: nx.DiGraph, to: str) -> str:
    if to not in WRITERS:
        raise unknown("format", to, WRITERS)
    return WRITERS[to](nx.relabel_nodes(graph, spellings(graph)))


def read(path: FilePath) -> nx.Graph:
    """The file's name says which format it has."""
    suffix = Path(path).suffix.lower()
    if suffix == ".json":
        return _from_result(path)
    if suffix not in READERS:
        raise InputError(
            f"Cannot tell the format of the graph in {path}. "
            f"Give a file that ends in one of {listed([*READERS, '.json'])}."
        )
    text = read_text(path)
    try:
        return READERS[suffix](text)
    except (
        nx.NetworkXError,
        ParseError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"Cannot read the graph in {path}: {error}") from error


def _from_result(path: FilePath) -> nx.DiGraph:
    graph = nx.DiGraph()
    with saved_result(path) as record:
        graph.add_nodes_from(decode(record["variables"]))
        graph.add_edges_from((edge["cause"], edge["effect"]) for edge in decode(record["edges"]))
    return graph
