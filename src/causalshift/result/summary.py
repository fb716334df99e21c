"""A result in a few lines of plain text."""

import math
from collections.abc import Hashable, Sequence

from causalshift.graphs.names import printable, text_of
from causalshift.result.contents import Contents
from causalshift.result.parts import ChangeRow, EdgeRow, Partition

MOST_LINES = 30  # of edges, and of variables
MOST_CHANGES = 10
MOST_NAMES = 12  # in a line


def summarise(contents: Contents, *, full: bool, notes: bool) -> str:
    decided = sum(edge.decided for edge in contents.edges)
    counts = {"variable": contents.variables, "context": contents.contexts, "edge": contents.edges}
    heading = (
        f"{', '.join(count(len(items), noun) for noun, items in counts.items())} "
        f"({decided} decided). Method {contents.settings['method']}, "
        f"score {contents.score:,.1f} {contents.unit}."
    )
    sections = [[heading], _edges(contents, full)]
    if len(contents.contexts) > 1:
        sections += [_partitions(contents, full), _changes(contents, full)]
    if notes and contents.notes:
        sections.append(["Notes", *(f"  - {note}" for note in contents.notes)])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _edges(contents: Contents, full: bool) -> list[str]:
    def cells(edge: EdgeRow) -> list[str]:
        remarks = ["imposed"] * edge.imposed + ["undecided"] * (not edge.decided)
        shares = f"{edge.presence_support:.0%} / {edge.direction_support:.0%}"
        return [
            f"{text_of(edge.cause)} → {text_of(edge.effect)}",
            edge.sign,
            _evidence(edge.presence),
            _evidence(edge.direction),
            *[shares] * (contents.resamples > 0),
            ", ".join(remarks) or edge.rests_on,
        ]

    if not contents.edges:
        return []
    shown = contents.edges
    if not full and len(shown) > MOST_LINES:
        shown = tuple(sorted(shown, key=lambda e: (not e.decided, -e.strength))[:MOST_LINES])
    header = [
        "Edges",
        "sign",
        "presence",
        "direction",
        *["support"] * (contents.resamples > 0),
        "rests on",
    ]
    return _table(header, [cells(edge) for edge in shown], len(contents.edges), numbers=(2, 3))


def _partitions(contents: Contents, full: bool) -> list[str]:
    def names(group: Sequence[Hashable]) -> str:
        shown = group if full else group[:MOST_NAMES]
        more = [f"and {len(group) - len(shown)} more"] * (len(shown) < len(group))
        return ", ".join([*map(text_of, shown), *more])

    def groups(partition: Partition) -> str:
        if len(partition) == 1:
            return "the same in all"
        shown = partition if full else partition[:MOST_NAMES]
        more = [f"and {len(partition) - len(shown)} more groups"] * (len(shown) < len(partition))
        return " ".join([*(f"{{{names(group)}}}" for group in shown), *more])

    pairs = list(zip(contents.variables, contents.partitions, strict=True))
    if not full and len(pairs) > MOST_LINES:
        pairs = sorted(pairs, key=lambda pair: len(pair[1]) == 1)[:MOST_LINES]
    rows = [[text_of(variable), groups(partition)] for variable, partition in pairs]
    return _table(["Mechanisms", "contexts that share one"], rows, len(contents.variables))


def _changes(contents: Contents, full: bool) -> list[str]:
    def cells(change: ChangeRow) -> list[str]:
        return [
            f"{text_of(change.variable)} in {text_of(change.context)}",
            change.kind,
            f"{float(f'{change.size:.3g}'):,g}",
            _evidence(change.evidence),
            *[f"{change.support:.0%}"] * (contents.resamples > 0),
        ]

    if not contents.changes:
        return ["No mechanism changed."]
    shown = contents.changes if full else contents.changes[:MOST_CHANGES]
    header = ["Changes", "kind", "size", "bits", *["support"] * (contents.resamples > 0)]
    return _table(header, [cells(change) for change in shown], len(contents.changes), (2, 3))


def _table(
    header: list[str], rows: list[list[str]], total: int, numbers: Sequence[int] = ()
) -> list[str]:
    grid = [header, *([f"  {first}", *rest] for first, *rest in rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(widths[k]) if k in numbers else cell.ljust(widths[k])
            for k, cell in enumerate(row)
        ).rstrip()
        for row in grid
    ]
    return lines + [f"  and {total - len(rows)} more"] * (len(rows) < total)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _evidence(value: float) -> str:
    if math.isnan(value):
        return "-"
    return "fixed" if value == math.inf else f"{value:,.{int(abs(value) < 100)}f}"
