"""The features of a set of parents, for the mean and for the spread."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.basis import POWERS, WAVES
from causalshift.runtime.compiled import compiled

SLOW = 5  # waves in the first of their two blocks
SPREAD_WAVES = 4
RICH_PAIRS = 4  # with more parents than this, a pair gets one product instead of four
PAIRS = 8  # with more parents than this, the mean is additive
STRIDE = POWERS + WAVES

Term = tuple[int, int, float]  # two rows of the inputs' features (or -1), and a prior variance


class Layout(NamedTuple):
    """Which features of the inputs are used, alone or as products, and under which prior."""

    first: Ints  # input * STRIDE + feature
    second: Ints  # likewise, or -1
    spectrum: Floats  # each feature's prior variance before its block's scale is fitted
    blocks: Ints  # block b holds features blocks[b]:blocks[b + 1]

    def features(self, inputs: Floats, chosen: Sequence[int]) -> Floats:
        """From (variables, STRIDE, rows), for the chosen variables, to (features, rows)."""
        return _gather(inputs, np.array(chosen, np.int64), self.first, self.second)


def _layout(blocks: list[list[Term]]) -> Layout:
    terms = np.array([term for block in blocks for term in block]).reshape(-1, 3)
    first, second = terms[:, :2].T.astype(np.int64, order="C")
    return Layout(first, second, terms[:, 2].copy(), np.cumsum([0, *map(len, blocks)]))


def _waves(slot: int, start: int, stop: int) -> list[Term]:
    return [(slot * STRIDE + POWERS + k, -1, (k + 1.0) ** -3) for k in range(start, stop)]


@cache
def mean_layout(parents: int, smooth: int = 0, flags: int = 0) -> Layout:
    """Inputs are the parents, then numeric covariates, then covariates that are 0 or 1."""
    blocks: list[list[Term]] = []
    for slot in range(parents + smooth):
        blocks += [[(slot * STRIDE + k, -1, 10.0**-k)] for k in range(POWERS)]
        blocks += [_waves(slot, 0, SLOW), _waves(slot, SLOW, WAVES)]
    if flags:
        blocks.append([((parents + smooth + k) * STRIDE, -1, 1.0) for k in range(flags)])
    orders = range(2 if parents <= RICH_PAIRS else 1)
    for a, b in combinations(range(0, STRIDE * parents * (parents <= PAIRS), STRIDE), 2):
        blocks.append(
            [(a + POWERS + i, b + POWERS + j, 0.3 ** (1 + i + j)) for i in orders for j in orders]
        )
        blocks.append([(a, b, 0.1)])
    return _layout(blocks)


@cache
def spread_layout(inputs: int) -> Layout:
    """The last feature is a place for the log of the fitted mean."""
    blocks = [_waves(slot, 0, SPREAD_WAVES) for slot in range(inputs)]
    return _layout([*blocks, [(0, -1, 1.0)]] if inputs else [])


@compiled
def _gather(inputs: Floats, chosen: Ints, first: Ints, second: Ints) -> Floats:
    out = np.empty((len(first), inputs.shape[2]))
    for j in range(len(first)):
        row, a = out[j], inputs[chosen[first[j] // STRIDE], first[j] % STRIDE]
        for i in range(len(row)):
            row[i] = a[i]
        if second[j] >= 0:
            b = inputs[chosen[second[j] // STRIDE], second[j] % STRIDE]
            for i in range(len(row)):
                row[i] *= b[i]
    return out
