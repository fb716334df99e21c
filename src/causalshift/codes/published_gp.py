"""Eq. 6 with the exact RBF kernel."""

from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from causalshift.arrays import Floats
from causalshift.codes.published import Grams, KernelCode
from causalshift.data.table import Table
from causalshift.runtime.memory import require

ROUNDING = 1e-14  # no entry of the kernel matrix is further than this from its factorisation
FACTORS_KEPT = 8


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
        values, rest = self.columns[:, inputs], np.c_[self.offsets, self.columns[:, child]]
        context_of_row = self.table.context_of_row

        @lru_cache(FACTORS_KEPT)
        def factor(length: float) -> Floats:
            return kernel_factor(values, length)

        def gram(group: tuple[int, ...], length: float) -> Floats:
            rows = np.isin(context_of_row, group)
            features = factor(length)[rows]
            if features.shape[1] > len(features):
                features = _narrowed(features)
            design = np.hstack([features, rest[rows]])
            return design.T @ design

        return gram


def kernel_factor(values: Floats, length: float) -> Floats:
    """Φ with ΦΦᵀ = exp(−‖x − x′‖² / 2ℓ²), a column at a time, without forming that matrix."""
    rows = len(values)
    factor, unexplained = np.empty((rows, rows)), np.ones(rows)  # pages are claimed as written
    rank = 0
    while rank < rows and unexplained[pivot := unexplained.argmax()] > ROUNDING:
        kernel = np.exp(np.square(values - values[pivot]).sum(axis=1) / (-2 * length**2))
        factor[rank] = (kernel - factor[:rank, pivot] @ factor[:rank]) / unexplained[pivot] ** 0.5
        unexplained -= factor[rank] ** 2
        unexplained[pivot] = 0
        rank += 1
    return factor[:rank].T.copy()


def _narrowed(features: Floats) -> Floats:
    """Features with the same kernel matrix, and no more columns than rows."""
    factor, order, rank, _ = lapack.dpstrf(features @ features.T, ROUNDING, lower=True)
    return np.tril(factor)[np.argsort(order), :rank]
