"""DAGs and their equivalence classes, as boolean matrices. An undirected edge is set both ways."""

from collections.abc import Sequence

import numpy as np

from causalshift.arrays import Bools, Family, Parents


def parents_of(dag: Bools, child: int) -> Parents:
    return tuple(np.flatnonzero(dag[:, child]).tolist())


def causal_order(dag: Bools) -> list[int]:
    """Causes before their effects. Nodes on or below a cycle are left out."""
    waiting = dag.sum(axis=0)
    order = np.flatnonzero(waiting == 0).tolist()
    for node in order:
        children = np.flatnonzero(dag[node])
        waiting[children] -= 1
        order += children[waiting[children] == 0].tolist()
    return order


def is_acyclic(graph: Bools) -> bool:
    return len(causal_order(graph)) == len(graph)


def cpdag(dag: Bools) -> Bools:
    """The equivalence class of a DAG."""
    graph = dag | dag.T
    apart = ~graph & ~np.eye(len(dag), dtype=bool)
    for child in range(len(dag)):
        parents = np.flatnonzero(dag[:, child])
        graph[child, parents[apart[np.ix_(parents, parents)].any(axis=1)]] = False
    return propagate(graph)


def propagate(pdag: Bools) -> Bools:
    """Direct every edge on which all extensions agree (Meek 1995, rules 1 to 4)."""
    arrow, line = pdag & ~pdag.T, pdag & pdag.T
    apart = ~(pdag | pdag.T | np.eye(len(pdag), dtype=bool))

    def forced(a: int, b: int) -> bool:
        if (arrow[:, a] & apart[b]).any() or (arrow[a] & arrow[:, b]).any():
            return True
        into_b = np.flatnonzero(arrow[:, b] & ~apart[a])
        if not len(into_b):
            return False
        beside = into_b[line[a, into_b]]
        return bool(
            apart[np.ix_(beside, beside)].any() or arrow[np.ix_(line[a] & apart[b], into_b)].any()
        )

    changed = True
    while changed:
        changed = False
        for a, b in edges(line):
            if line[a, b] and forced(a, b):
                line[a, b] = line[b, a] = False
                arrow[a, b] = changed = True
    return arrow | line


def extension(pdag: Bools, order: Sequence[int] | None = None) -> Bools | None:
    """A DAG with the same skeleton, arrows and colliders, if there is one (Dor and Tarsi 1992).

    Where there is a choice, edges follow `order`.
    """
    arrow, line = pdag & ~pdag.T, pdag & pdag.T
    close = pdag | pdag.T | np.eye(len(pdag), dtype=bool)
    dag, left = arrow.copy(), np.ones(len(pdag), bool)
    children = arrow.sum(axis=1)
    waiting = list(range(len(pdag)) if order is None else order)

    def can_be_last(node: int) -> bool:
        return not children[node] and close[np.ix_(line[node] & left, close[node] & left)].all()

    while waiting:
        last = next(filter(can_be_last, reversed(waiting)), None)
        if last is None:
            return None
        waiting.remove(last)
        dag[line[last] & left, last], left[last] = True, False
        children -= arrow[:, last]
    return dag


def components(graph: Bools) -> list[list[int]]:
    """The connected parts of an undirected graph, each ascending."""
    unseen, parts = np.ones(len(graph), bool), []
    for start in range(len(graph)):
        if unseen[start]:
            part, unseen[start] = [start], False
            for node in part:
                found = np.flatnonzero(graph[node] & unseen)
                unseen[found] = False
                part += found.tolist()
            parts.append(sorted(part))
    return parts


def families(dag: Bools) -> list[Family]:
    return [(child, parents_of(dag, child)) for child in range(len(dag))]


def edges(graph: Bools) -> list[tuple[int, int]]:
    return [(cause, effect) for cause, effect in np.argwhere(graph).tolist()]
