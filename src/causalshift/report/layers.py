"""Lay out a connected DAG in layers, with short edges and few crossings (Sugiyama's scheme)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import LinearConstraint, isotonic_regression, milp
from scipy.sparse import coo_array

from causalshift.arrays import Floats

Edge = tuple[int, int]

ORDER_SWEEPS = 12
PLACE_SWEEPS = 24
BEND_HEIGHT = 9.0  # the room that an edge takes where it passes through a layer
BEND_PULL = 4.0  # long edges are kept straight before short ones


class Layers:
    """Nodes are 0 to len(heights) - 1. Numbers beyond are bends, one in each layer an edge passes.

    `layers` lists the nodes and bends of each layer from the top; `routes` gives those that
    each edge visits; `y` is the middle of each.
    """

    def __init__(self, heights: Sequence[float], edges: Sequence[Edge]) -> None:
        self._nodes = len(heights)
        self.layer_of = _shortest_layering(self._nodes, edges)
        self.routes = [self._route(*edge) for edge in edges]
        self._before: list[list[int]] = [[] for _ in self.layer_of]
        self._after: list[list[int]] = [[] for _ in self.layer_of]
        for route in self.routes:
            for left, right in pairwise(route):
                self._after[left].append(right)
                self._before[right].append(left)
        self.layers = min(map(self._untangled, (False, True)), key=self.crossings)
        bends = len(self.layer_of) - self._nodes
        self.y = self._placed(np.array([*heights, *[BEND_HEIGHT] * bends]))

    def crossings(self, layers: list[list[int]]) -> int:
        place = _places(layers)
        total = 0
        for layer in layers:
            ends = np.array([p for v in layer for p in sorted(place[w] for w in self._after[v])])
            total += int(np.triu(ends[:, None] > ends).sum())
        return total

    def _route(self, cause: int, effect: int) -> list[int]:
        first_bend = len(self.layer_of)
        self.layer_of += range(self.layer_of[cause] + 1, self.layer_of[effect])
        return [cause, *range(first_bend, len(self.layer_of)), effect]

    def _untangled(self, backwards: bool) -> list[list[int]]:
        """Sort each layer by its neighbours' mean place, to and fro, and keep the best seen."""
        layers: list[list[int]] = [[] for _ in range(max(self.layer_of) + 1)]
        for item, layer in enumerate(self.layer_of):
            layers[layer].append(item)
        seen = []
        for _ in range(ORDER_SWEEPS):
            neighbours = self._after if backwards else self._before
            for fixed, free in pairwise(layers[::-1] if backwards else layers):
                _sort_by_neighbours(free, fixed, neighbours)
            self._swap_while_it_helps(layers)
            seen.append([list(layer) for layer in layers])
            backwards = not backwards
        return min(seen, key=self.crossings)

    def _swap_while_it_helps(self, layers: list[list[int]]) -> None:
        place = _places(layers)

        def gain(upper: int, lower: int) -> int:
            return sum(
                (place[a] > place[b]) - (place[a] < place[b])
                for side in (self._before, self._after)
                for a in side[upper]
                for b in side[lower]
            )

        for layer in layers:
            for start in range(1, len(layer)):
                for k in range(start, 0, -1):
                    upper, lower = layer[k - 1], layer[k]
                    if gain(upper, lower) <= 0:
                        break
                    layer[k - 1], layer[k] = lower, upper
                    place[lower], place[upper] = k - 1, k

    def _placed(self, heights: Floats) -> Floats:
        """Each layer in turn moves as near to its neighbours as its order and heights allow."""
        y = np.zeros(len(heights))
        packed = [heights[layer].cumsum() - heights[layer] / 2 for layer in self.layers]
        for layer, offsets in zip(self.layers, packed, strict=True):
            y[layer] = offsets - offsets.mean()
        if not self.routes:
            return y + heights / 2
        pairs = np.array([pair for route in self.routes for pair in pairwise(route)])
        pulls = np.where((pairs >= self._nodes).all(axis=1), BEND_PULL, 1.0).repeat(2)
        here, there = pairs.ravel(), pairs[:, ::-1].ravel()
        weight = np.bincount(here, pulls)
        sweep = list(zip(self.layers, packed, strict=True))
        for layer, offsets in (sweep + sweep[::-1]) * PLACE_SWEEPS:
            wanted = (np.bincount(here, pulls * y[there]) / weight)[layer]
            y[layer] = offsets + isotonic_regression(wanted - offsets, weights=weight[layer]).x
        return y - (y - heights / 2).min()


def _shortest_layering(nodes: int, edges: Sequence[Edge]) -> list[int]:
    """The layers that make the edges' total length least."""
    if not edges:
        return [0] * nodes
    rows = np.arange(len(edges)).repeat(2)
    lengths = coo_array((np.tile([-1.0, 1.0], len(edges)), (rows, np.ravel(edges))))
    layers = milp(
        lengths.sum(axis=0), constraints=LinearConstraint(lengths, lb=1), integrality=1
    ).x.round()
    return (layers - layers.min()).astype(int).tolist()


def _places(layers: list[list[int]]) -> dict[int, int]:
    return {item: place for layer in layers for place, item in enumerate(layer)}


def _sort_by_neighbours(free: list[int], fixed: list[int], neighbours: list[list[int]]) -> None:
    """What has no neighbour on that side keeps its place."""
    place = _places([fixed])
    movable = [item for item in free if neighbours[item]]
    movable.sort(key=lambda item: sum(place[n] for n in neighbours[item]) / len(neighbours[item]))
    in_order = iter(movable)
    free[:] = [next(in_order) if neighbours[item] else item for item in free]
