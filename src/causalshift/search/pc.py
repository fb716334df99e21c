"""The tests that PC runs (Spirtes, Glymour and Scheines 2000): for the skeleton, then for triples.

Tests go in rounds, and edges are removed only between rounds, so the order of the nodes does not
matter (Colombo and Maathuis 2014). The likeliest separating sets are tried first.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, count

import numpy as np

from causalshift.arrays import Bools, Floats, Parents
from causalshift.graphs.dags import edges
from causalshift.independence.contract import Independence, Pair
from causalshift.runtime.run import Run
from causalshift.search.colliders import Triple
from causalshift.search.scores import joined, without

Query = tuple[Pair, Parents]

_PAIRS_PER_TASK = 32


@dataclass
class PC:
    """`adjacent` starts as the edges that may exist, and `prune` narrows it."""

    test: Independence
    alpha: float
    adjacent: Bools
    allowed: Bools  # [cause, effect]; a separating set holds only possible parents of one end
    closeness: Floats  # any symmetric measure of association
    neighbours: int  # sets of two or more come from this many of an end's closest neighbours
    run: Run
    p_values: dict[Query, float] = field(default_factory=dict)
    separators: dict[Pair, Parents] = field(default_factory=dict)
    cut_short: bool = False
    narrowed: bool = False  # `neighbours` left out some set

    def prune(self, pairs: list[Pair]) -> None:
        """Part each of these pairs that some set separates."""
        for size in count():
            for batch in (2**round_ for round_ in count()):
                sets = {pair: self._sets(pair, size) for pair in pairs}
                if batch == 1 and not any(sets.values()):
                    return
                queries: list[Query] = []
                for pair in pairs:
                    untried = [given for given in sets[pair] if (pair, given) not in self.p_values]
                    queries += [(pair, given) for given in untried[:batch]]
                if not queries:
                    break
                self._ask(queries, f"Testing edges given {size}")
                for pair, given in queries:
                    if self._separates((pair, given)):
                        self.separators[pair] = given
                    # With no time for even one test, nothing speaks for the edge.
                    if pair in self.separators or (pair, ()) not in self.p_values:
                        self.adjacent[pair] = self.adjacent[pair[::-1]] = False
                if self.cut_short:
                    return
                pairs = [pair for pair in pairs if pair not in self.separators]

    def unshielded(self) -> list[tuple[int, int, int]]:
        """Each a - middle - b with a < b apart."""
        return [
            (a, middle, b)
            for middle, beside in enumerate(self.adjacent)
            for a, b in combinations(np.flatnonzero(beside).tolist(), 2)
            if not self.adjacent[a, b]
        ]

    def examine(self, triples: list[tuple[int, int, int]]) -> list[Triple]:
        """Test the ends of each triple given their separating set, with and without the middle."""
        self.prune(sorted({(a, b) for a, _, b in triples} - set(self.separators)))
        queries: list[tuple[Query, Query]] = []
        for a, middle, b in triples:
            given = self.separators.get((a, b), ())
            queries.append((((a, b), without(given, middle)), ((a, b), joined(given, middle))))
        self._ask([query for both in queries for query in both], "Testing for colliders")
        return [
            Triple(*nodes, self.p_values.get(lacking, np.nan), self.p_values.get(holding, np.nan))
            for nodes, (lacking, holding) in zip(triples, queries, strict=True)
        ]

    def weakest(self) -> Floats:
        """The largest p-value of each pair, both ways; NaN if a test failed or none was run."""
        largest = np.full(self.adjacent.shape, -1.0)
        for (pair, _), p_value in self.p_values.items():
            largest[pair] = largest[pair[::-1]] = np.maximum(largest[pair], p_value)
        return np.where(largest < 0, np.nan, largest)

    def pairs(self, fixed: Bools) -> list[Pair]:
        """The adjacent pairs, less the fixed edges."""
        return edges(np.triu(self.adjacent & ~fixed & ~fixed.T))

    def _separates(self, query: Query) -> bool:
        """Whether this set separates its pair better than any before."""
        pair = query[0]
        best = self.p_values[pair, self.separators[pair]] if pair in self.separators else self.alpha
        return self.p_values.get(query, np.nan) > best

    def _sets(self, pair: Pair, size: int) -> list[Parents]:
        if not size:
            return [()]
        worth = (self.closeness[pair[0]] * self.closeness[pair[1]]).tolist()
        sets: set[Parents] = set()
        for end, other in (pair, pair[::-1]):
            beside = np.flatnonzero(self.adjacent[end] & self.allowed[:, end]).tolist()
            nodes = sorted(set(beside) - {other}, key=lambda node: (-worth[node], node))
            if size > 1 and len(nodes) > self.neighbours:
                nodes, self.narrowed = nodes[: self.neighbours], True
            sets.update(combinations(sorted(nodes), size))
        return sorted(sets, key=lambda given: (-sum(worth[node] for node in given), given))

    def _ask(self, queries: Iterable[Query], stage: str) -> None:
        """Tests given the same set share a task, as they share most of their work."""
        by_set = defaultdict(list)
        for pair, given in sorted(set(queries) - self.p_values.keys()):
            by_set[given].append(pair)
        tasks = [
            (given, pairs[start : start + _PAIRS_PER_TASK])
            for given, pairs in by_set.items()
            for start in range(0, len(pairs), _PAIRS_PER_TASK)
        ]
        answers = self.run.map_in_time(stage, _test, self.test, tasks) if tasks else []
        self.cut_short |= len(answers) < len(tasks)
        for (given, pairs), found in zip(tasks, answers, strict=False):
            self.p_values |= {(pair, given): p for pair, p in zip(pairs, found, strict=True)}


def _test(test: Independence, task: tuple[Parents, list[Pair]]) -> list[float]:
    return test.independence(*task)
