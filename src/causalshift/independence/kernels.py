"""Gaussian kernels in low rank, ridge regression on them, and the tail of a kernel statistic."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import gammaincc

from causalshift.arrays import Floats


def factor(points: Floats, width: float, rank: int, tolerance: float = 1e-4) -> Floats:
    """F with F Fᵀ ≈ exp(−‖a − b‖² / 2 width²), by pivoted Cholesky: O(rows · rank²).

    The first k columns are the factor of rank k.
    """
    points = np.ascontiguousarray(points.T) / width
    half_norms = (points**2).sum(axis=0) / 2
    columns = np.empty((rank, points.shape[1]))
    missing = np.ones(points.shape[1])  # the diagonal of the kernel less that of F Fᵀ
    for k, column in enumerate(columns):
        # Rounded, so that the last bits of the input cannot choose between equal pivots.
        pivot = missing.astype(np.float32).argmax()
        if missing[pivot] < tolerance:
            return columns[:k].T
        np.exp(points[:, pivot] @ points - half_norms - half_norms[pivot], out=column)
        column -= columns[:k, pivot] @ columns[:k]
        column /= np.sqrt(missing[pivot])
        missing -= column**2
    return columns.T


def leading(features: Floats, rank: int) -> Floats:
    """The features' first principal components about zero, if they are more than `rank`."""
    if features.shape[1] <= rank:
        return features
    return features @ np.linalg.eigh(features.T @ features)[1][:, -rank:]


def smoother(basis: Floats, ridge: float) -> Floats:
    """Q such that Q Qᵀ y is the ridge regression of y on the basis, both centred."""
    centred = basis - basis.mean(axis=0)
    identity = np.eye(basis.shape[1])
    root = np.linalg.cholesky(centred.T @ centred + ridge * identity)
    return centred @ solve_triangular(root, identity, lower=True, check_finite=False).T


def gamma_tail(statistic: float, mean: float, variance: float) -> float:
    """The chance of at least this statistic under the gamma law with these moments."""
    if not (mean > 0 and variance > 0):
        return np.nan
    return float(gammaincc(mean**2 / variance, max(statistic, 0) * mean / variance))


def chi_square_mixture_tail(statistic: float, covariance: Floats, excess: float = 0) -> float:
    """P(‖u‖² ≥ statistic) for Gaussian u, matching three moments (Buckley and Eagleson 1988).

    Two moments, as in KCI's paper, make the tail too light at the small levels that MSS uses.
    `excess` is the part of ‖covariance‖² that is owed to its being an estimate.
    """
    first, second = covariance.trace(), (covariance**2).sum()
    third = (covariance @ covariance * covariance).sum()
    variance = 2 * (second - excess)
    if not (third > 0 and variance > 0):
        return np.nan
    # The mean of the gamma law that has this variance and the mixture's skew.
    mean = np.sqrt(variance / 2 * second**3) / third
    return gamma_tail(statistic - first + mean, mean, variance)
