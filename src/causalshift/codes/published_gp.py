"""Eq. 6 with the exact RBF kernel."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from causalshift.arrays import Floats
from causalshift.codes.published import Grams, KernelCode
from causalshift.data.table import Table
from causalshift.runtime.compiled import compiled
from causalshift.runtime.memory import require

ROUNDING = 1e-14  # no entry of the kernel matrix is further than this from its factorisation
TOLERANCES = (1e-6, 1e-9, ROUNDING)  # a small amplitude cannot tell the first from the last
CHEAP_RANK = 100  # up to here, stopping early saves nothing
FACTORS_KEPT = 8
OWN_SHARE = 0.25  # of the rows: a group up to this size is factorised alone, at a lower rank


class ExactGP(KernelCode):
    """The features are a pivoted Cholesky factor of the kernel matrix, run to rounding error.

    With few inputs it has far fewer columns than rows. Nothing is random: `seed` is there so
    that every code is built by the same call.
    """

    step = 0.5

    def __init__(self, table: Table, seed: int = 0) -> None:
        rows = len(table.values)
        require(
            8 * rows**2 * (FACTORS_KEPT + 3),  # if every factor has full rank
            f"The exact Gaussian process on {rows:,} rows",
            "method 'linc-rff' or 'linc'",
        )
        super().__init__(table)

    def grams(self, child: int, inputs: list[int]) -> Grams:
        values, rest = (
            self.columns.take(inputs, axis=1),
            np.c_[self.offsets, self.columns[:, child]],
        )
        rows_of = np.split(np.arange(len(values)), self.table.bounds[1:-1])

        @lru_cache(FACTORS_KEPT)
        def factor(length: float, tolerance: float) -> Floats:
            return kernel_factor(values, length, tolerance)

        def grams(group: tuple[int, ...], length: float) -> Iterator[tuple[Floats, float]]:
            rows = np.concatenate([rows_of[context] for context in group])
            for tolerance in TOLERANCES:
                if len(rows) <= OWN_SHARE * len(values):
                    features = kernel_factor(values[rows], length, tolerance)
                else:
                    features = factor(length, tolerance)[rows]
                if features.shape[1] > len(rows):
                    features = _narrowed(features)
                design = np.hstack([features, rest[rows]])
                gram, rank = design.T @ design, features.shape[1]
                yield gram, len(rows) - gram[:rank, :rank].trace()

        return grams


@compiled
def kernel_factor(values: Floats, length: float, tolerance: float) -> Floats:
    """Φ with ΦΦᵀ = exp(−‖x − x′‖² / 2ℓ²), a column at a time, without forming that matrix."""
    rows = len(values)
    factor, unexplained = np.empty((rows, rows)), np.ones(rows)  # pages are claimed as written
    rank = 0
    while unexplained.max() > (ROUNDING if rank < CHEAP_RANK else tolerance):
        pivot = unexplained.argmax()
        column, size = factor[rank], unexplained[pivot] ** 0.5
        explained = factor[:rank, pivot].copy() @ factor[:rank]
        for row in range(rows):
            distance = 0.0
            for axis in range(values.shape[1]):
                distance += (values[row, axis] - values[pivot, axis]) ** 2
            column[row] = (math.exp(distance / (-2 * length**2)) - explained[row]) / size
            unexplained[row] -= column[row] ** 2
        unexplained[pivot] = 0
        rank += 1
    return factor[:rank].T.copy()


def _narrowed(features: Floats) -> Floats:
    """Features with the same kernel matrix, and no more columns than rows."""
    factor, order, rank, _ = lapack.dpstrf(features @ features.T, ROUNDING, lower=True)
    return np.tril(factor)[np.argsort(order), :rank]
