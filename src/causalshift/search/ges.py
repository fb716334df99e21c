"""Greedy equivalence search (Chickering 2002) with any local score plugged in.

LINC's score differs between the members of a class. As in Huang et al. (2018), the moves between
classes use only local differences; the score then chooses the member of the last class.
A phase that turns edges follows, after Hauser and Bühlmann (2012).
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Bools, Parents
from causalshift.graphs.constraints import Constraints
from causalshift.graphs.dags import edges, extension, families, is_acyclic
from causalshift.search.scores import Scores
from causalshift.search.within import best_extension

Nodes = frozenset[int]
TIE = 1e-6


class Move(NamedTuple):
    child: int
    before: Parents
    after: Parents
    edits: tuple[tuple[int, int, bool], ...]  # entries of the matrix, and their new values


def greedy_equivalence(scores: Scores, constraints: Constraints) -> Bools:
    """Insert, delete and turn edges, for as long as a round of that lowers the score."""
    best = _round(scores, constraints.required, constraints)
    while not scores.cut_short:
        dag = _round(scores, best, constraints)
        if scores.cut_short or scores.total(dag) > scores.total(best) - TIE:
            break
        best = dag
    return best


def _round(scores: Scores, start: Bools, constraints: Constraints) -> Bools:
    pdag = constraints.class_of(start)
    for stage, moves in (("Inserting edges", _insertions), ("Deleting edges", _deletions)):
        while (dag := _best_step(scores, _Class(pdag, constraints), moves, stage)) is not None:
            pdag = constraints.class_of(dag)
    dag = best_extension(scores, pdag)
    while (turned := _best_turn(scores, dag, constraints)) is not None:
        dag = turned
    return dag


def _best_turn(scores: Scores, dag: Bools, constraints: Constraints) -> Bools | None:
    """The best DAG with one edge reversed, if it is better. This undoes early false colliders."""
    rivals = [dag]
    for cause, effect in edges(dag & constraints.allowed.T & ~constraints.required):
        rival = dag.copy()
        rival[cause, effect], rival[effect, cause] = False, True
        if is_acyclic(rival):
            rivals.append(rival)
    scores.prepare((family for rival in rivals for family in families(rival)), "Turning edges")
    if scores.cut_short:
        return None
    best = min(rivals, key=scores.total)
    return best if scores.total(best) < scores.total(dag) - TIE else None


class _Class:
    def __init__(self, pdag: Bools, constraints: Constraints) -> None:
        self.pdag, self.constraints = pdag, constraints
        self.parents, self.neighbours = _sets(pdag.T & ~pdag), _sets(pdag & pdag.T)
        self.adjacent, self.onward = _sets(pdag | pdag.T), _sets(pdag)

    def is_clique(self, nodes: Nodes) -> bool:
        return all(nodes - {node} <= self.adjacent[node] for node in nodes)

    def cliques(self, base: Nodes, among: Nodes) -> Iterator[Nodes]:
        """Every clique made of `base` and some of `among`."""
        yield base
        for node in sorted(among):
            if base <= self.adjacent[node]:
                later = frozenset(other for other in among if other > node)
                yield from self.cliques(base | {node}, later)

    def reached(self, start: int, blocked: Nodes) -> set[int]:
        """The ends of the semi-directed paths from `start` that avoid `blocked`."""
        seen, frontier = {start}, [start]
        while frontier:
            new = self.onward[frontier.pop()] - blocked - seen
            seen |= new
            frontier += new
        return seen


def _insertions(state: _Class, child: int) -> Iterator[Move]:
    neighbours = state.neighbours[child]
    reached = cache(lambda blocked: state.reached(child, blocked))
    for cause in np.flatnonzero(state.constraints.allowed[:, child]).tolist():
        common = neighbours & state.adjacent[cause]
        if cause in state.adjacent[child] or not state.is_clique(common):
            continue
        for clique in state.cliques(common, neighbours - common):
            if cause not in reached(clique):
                kept = state.parents[child] | clique
                turned = ((child, node, False) for node in clique - common)
                edits = ((cause, child, True), *turned)
                yield Move(child, _sorted(kept), _sorted(kept | {cause}), edits)


def _deletions(state: _Class, child: int) -> Iterator[Move]:
    for cause in state.parents[child] | state.neighbours[child]:
        if state.constraints.required[cause, child]:
            continue
        common = state.neighbours[child] & state.adjacent[cause]
        for clique in state.cliques(frozenset(), common):
            kept = (state.parents[child] | clique) - {cause}
            edits = [(cause, child, False), (child, cause, False)]
            for node in common - clique:
                edits.append((node, child, False))
                if node in state.neighbours[cause]:
                    edits.append((node, cause, False))
            yield Move(child, _sorted(kept | {cause}), _sorted(kept), tuple(edits))


def _best_step(
    scores: Scores, state: _Class, moves: Callable[[_Class, int], Iterator[Move]], stage: str
) -> Bools | None:
    """A DAG of the best neighbouring class, if one is better and there is time."""
    if scores.cut_short:
        return None
    paying = []
    for child in range(len(state.pdag)):
        batch = list(moves(state, child))
        scores.prepare(
            [(child, each) for move in batch for each in (move.before, move.after)], stage
        )
        if scores.cut_short:
            break
        changes = (scores(child, move.after) - scores(child, move.before) for move in batch)
        paying += [pair for pair in zip(changes, batch, strict=True) if pair[0] < 0]
    for _, move in sorted(paying):
        pdag = state.pdag.copy()
        for row, column, value in move.edits:
            pdag[row, column] = value
        if (dag := extension(pdag)) is not None:  # arrows from knowledge can leave it none
            return dag
    return None


def _sets(matrix: Bools) -> list[Nodes]:
    return [frozenset(np.flatnonzero(row).tolist()) for row in matrix]


def _sorted(nodes: Nodes) -> Parents:
    return tuple(sorted(nodes))
