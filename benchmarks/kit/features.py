"""Every feature, as a Python call and as a command, on the files of one problem."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

import causalshift as cs
from causalshift.data.prepare import prepare
from causalshift.graphs.dags import cpdag
from causalshift.simulation.saving import data_csv
from kit.meter import Cost, apart, call_cost, command_cost

LIMIT = 15  # seconds, so that a slow method cannot hold up the run
RESAMPLES = 10
METHODS = ["linc-gp", "linc-rff", "mss", "mc"]
GRAPHS = {"orient": "class.graphml", "explain": "dag.graphml"}


class Feature(NamedTuple):
    ready: Callable[[], Callable[[], Any]]  # does what is not to be timed, and gives the call
    command: list[str]


def costs(
    settings: dict, folder: Path, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, list]]:
    """Each wanted feature's cost from Python, and from the command line."""
    apart(_write_files, settings, folder)
    for name, feature in _features(settings).items():
        if wanted(name):
            by_command = command_cost(feature.command, folder)
            yield name, [apart(_from_python, name, settings, folder), by_command]


def _features(settings: dict) -> dict[str, Feature]:
    return {
        "`discover`": _verb("discover"),
        "`orient`": _verb("orient"),
        "`explain`": _verb("explain"),
        **{f"`orient`, {method}": _verb("orient", method=method) for method in METHODS},
        "`discover`, pooled-pc": _verb("discover", method="pooled-pc"),
        f"`discover`, {RESAMPLES} resamples": _verb("discover", bootstrap=RESAMPLES),
        "report": _verb("explain", "--report=page.html")._replace(
            ready=lambda: partial(_explained().report, "page.html")
        ),
        "reading a CSV": Feature(
            lambda: partial(prepare, "data.csv", context="context"),
            ["explain", "data.csv", "--context=context", "--graph=no-edges.csv"],
        ),
        "saving": _verb("explain", "--out=copy.json")._replace(
            ready=lambda: partial(_explained().save, "copy.json")
        ),
        "loading": Feature(lambda: partial(cs.load, "result.json"), ["show", "result.json"]),
        "simulating": Feature(
            lambda: partial(cs.simulate, **settings),
            ["simulate", "--out=copy.csv", *_flags(settings)],
        ),
    }


def _verb(verb: str, *flags: str, **options: Any) -> Feature:
    options |= {"context": "context", "time_limit": LIMIT}
    if verb in GRAPHS:
        options["graph"] = GRAPHS[verb]
    return Feature(
        lambda: partial(getattr(cs, verb), pd.read_csv("data.csv"), **options),
        [verb, "data.csv", *_flags(options), *flags],
    )


def _flags(options: dict) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _explained() -> cs.Result:
    return cs.explain("data.csv", GRAPHS["explain"], context="context")


def _write_files(settings: dict, folder: Path) -> None:
    os.chdir(folder)
    problem = cs.simulate(**settings)
    Path("data.csv").write_bytes(data_csv(problem))
    Path("no-edges.csv").write_text("cause,effect\n")
    names = list(problem.graph)
    pdag = pd.DataFrame(cpdag(nx.to_numpy_array(problem.graph) > 0), names, names)
    nx.write_graphml(nx.from_pandas_adjacency(pdag.astype(int), nx.DiGraph), GRAPHS["orient"])
    nx.write_graphml(problem.graph, GRAPHS["explain"])
    _explained().save("result.json")


def _from_python(name: str, settings: dict, folder: Path) -> Cost:
    os.chdir(folder)
    return call_cost(_features(settings)[name].ready())[0]
