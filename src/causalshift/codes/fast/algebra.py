"""Small dense linear algebra. These matrices are too small to repay a call into LAPACK."""

import math

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.runtime.compiled import inner

CHUNK = 256  # rows at a time, so that a chunk of every feature stays in cache
JITTER = 1e-12  # relative; keeps collinear features positive definite


@inner
def moments(
    features: Floats, target: Floats, weights: Floats, bounds: Ints
) -> tuple[Floats, Floats, Floats]:
    """For each context: total weight, weighted means and scatter, with the target last."""
    contexts, size = len(bounds) - 1, len(features) + 1
    padded = (size + 3) // 4 * 4
    mass, means = np.zeros(contexts), np.zeros((contexts, size))
    scatter = np.zeros((contexts, padded, padded))
    chunk, root = np.zeros((padded, CHUNK)), np.zeros(CHUNK)
    for c in range(contexts):
        weight = weights[bounds[c] : bounds[c + 1]]
        for i in range(len(weight)):
            mass[c] += weight[i]
        for j in range(size):
            column = (features[j] if j < size - 1 else target)[bounds[c] : bounds[c + 1]]
            means[c, j] = dot(weight, column, len(weight)) / mass[c]
        for start in range(bounds[c], bounds[c + 1], CHUNK):
            rows = min(CHUNK, bounds[c + 1] - start)
            weight = weights[start:]
            for i in range(rows):
                root[i] = math.sqrt(weight[i])
            for j in range(size):
                column, mean = (features[j] if j < size - 1 else target)[start:], means[c, j]
                for i in range(rows):
                    chunk[j, i] = root[i] * (column[i] - mean)
            _add_products(chunk, rows, scatter[c])
    return mass, means, scatter


@inner
def _add_products(x: Floats, rows: int, total: Floats) -> None:
    """The lower triangle of x xᵀ, in tiles of 2 by 4 that live in registers."""
    for a in range(0, len(x), 2):
        for b in range(0, a + 1, 4):
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = 0.0
            p, q, x0, x1, x2, x3 = x[a], x[a + 1], x[b], x[b + 1], x[b + 2], x[b + 3]
            for i in range(rows):
                s0, t0 = s0 + p[i] * x0[i], t0 + q[i] * x0[i]
                s1, t1 = s1 + p[i] * x1[i], t1 + q[i] * x1[i]
                s2, t2 = s2 + p[i] * x2[i], t2 + q[i] * x2[i]
                s3, t3 = s3 + p[i] * x3[i], t3 + q[i] * x3[i]
            for k, (s, t) in enumerate(((s0, t0), (s1, t1), (s2, t2), (s3, t3))):
                total[a, b + k] += s
                total[a + 1, b + k] += t


@inner
def dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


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


@inner
def posterior(factor: Floats, size: int) -> tuple[Floats, Floats]:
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
