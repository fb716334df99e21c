"""`causalshift evaluate`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import causalshift


def evaluate(
    found: Annotated[Path, Argument(metavar="RESULT", help="A saved result, or a graph file.")],
    truth: Annotated[
        Path,
        Option(
            metavar="FILE", help="The true DAG as a graph file, or what simulate --truth wrote."
        ),
    ],
    pdag: Annotated[
        bool, Option("--pdag", help="Count a result's undecided edges as neither right nor wrong.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the marks as JSON.")] = False,
) -> None:
    """Mark an answer against the truth."""
    answer = causalshift.load(found) if pdag else found
    marks = asdict(causalshift.evaluate(answer, truth, pdag=pdag))
    known = {name: mark for name, mark in marks.items() if not math.isnan(mark)}
    if as_json:
        print(json.dumps(dict.fromkeys(marks) | known))
    else:
        for name, mark in known.items():
            print(f"{name:<20} {mark:.3f}" if isinstance(mark, float) else f"{name:<20} {mark}")
