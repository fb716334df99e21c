"""Gaussian posteriors of weights. The matrices are too small to repay a call into LAPACK."""

import math

import numpy as np

from causalshift.arrays import Floats
from causalshift.runtime.compiled import inlined, inner

JITTER = 1e-12  # relative; keeps collinear features positive definite


@inner
def dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@inner
def solve(scatter: Floats, prior: Floats) -> tuple[Floats, Floats, float]:
    """The weights' mean and covariance, and the function's complexity in nats.

    That is ½ wᵀV⁻¹w + ½ log det(I + VA), the norm and the regret of LINC's Eq. 6.
    Features with no prior variance are left out.
    """
    size, kept = len(prior), 0
    index, variances = np.zeros(size + 1, np.int64), np.zeros(size)
    for j in range(size):
        if prior[j] > 0:
            index[kept], variances[kept], kept = j, prior[j], kept + 1
    index[kept] = size
    work = np.zeros((kept + 1, kept + 1))
    for a in range(kept + 1):
        for b in range(a + 1):
            work[a, b] = scatter[index[a], index[b]]
    cost, _ = factorise(work, variances, len(work) - 1)
    small_mean, small = _posterior(work, len(work) - 1)
    mean, covariance = np.zeros(size), np.zeros((size, size))
    for a in range(kept):
        mean[index[a]] = small_mean[a]
        cost += 0.5 * small_mean[a] ** 2 / variances[a]
        for b in range(kept):
            covariance[index[a], index[b]] = small[a, b]
    return mean, covariance, cost


@inner
def factorise(scatter: Floats, prior: Floats, size: int) -> tuple[float, float]:
    """Cholesky factor, in place, of the weights' precision with the target as one more row.

    The factor is left transposed, in the upper triangle. Returns the regret ½ log det(I + VA)
    and the misfit removed, ½ bᵀ(A + V⁻¹)⁻¹b, in nats.
    """
    for j in range(size):
        scatter[j, j] = scatter[j, j] * (1 + JITTER) + 1 / prior[j]
        for i in range(j + 1, size + 1):
            scatter[j, i] = scatter[i, j]
    regret = explained = 0.0
    for j in range(size):
        pivot = max(scatter[j, j], 1 / prior[j])
        row, inverse = scatter[j, j + 1 : size + 1], 1 / math.sqrt(pivot)
        scatter[j, j] = pivot * inverse
        for k in range(len(row)):
            row[k] *= inverse
        for i in range(len(row) - 1):
            below, tail, factor = scatter[j + 1 + i, j + 1 + i :], row[i:], row[i]
            for k in range(len(tail)):
                below[k] -= factor * tail[k]
        regret += 0.5 * math.log(pivot * prior[j])
        explained += 0.5 * scatter[j, size] ** 2
    return regret, explained


@inlined
def _posterior(factor: Floats, size: int) -> tuple[Floats, Floats]:
    """Mean and covariance of the weights, from what `factorise` left."""
    mean, covariance = np.zeros(size), np.zeros((size, size))
    for j in range(size - 1, -1, -1):
        row, inverse, rest = factor[j, j + 1 :], 1 / factor[j, j], size - j - 1
        mean[j] = (factor[j, size] - dot(row, mean[j + 1 :], rest)) * inverse
        for k in range(j + 1, size):
            covariance[j, k] = -dot(row, covariance[k, j + 1 :], rest) * inverse
        for k in range(j + 1, size):
            covariance[k, j] = covariance[j, k]
        covariance[j, j] = (inverse - dot(row, covariance[j, j + 1 :], rest)) * inverse
    return mean, covariance


@inner
def condition(mean: Floats, covariance: Floats, along: Floats, value: float, spread: float) -> None:
    """Condition a Gaussian, in place, on a linear form being zero.

    The form has mean `value`, variance `spread` and covariance `along` with the coordinates.
    """
    for i in range(len(mean)):
        gain, row = along[i] / spread, covariance[i]
        mean[i] -= gain * value
        for j in range(len(mean)):
            row[j] -= gain * along[j]
