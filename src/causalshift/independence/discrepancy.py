"""Kernel conditional discrepancy (Park et al. 2021), with kernels of low rank.

The statistic is the mean over z of ‖μ₀(z) − μ₁(z)‖², where μ is a context's conditional mean
embedding of x. Its null law comes from redrawing each row's context given its z. A shifted gamma
law is fitted to the draws, since their own tail could not reach the levels that MSS uses.
"""

import numpy as np
from scipy.special import expit

from causalshift.arrays import Floats
from causalshift.independence.columns import normal_scores
from causalshift.independence.kernels import factor, gamma_tail

_DRAWS = 200
_RANK = 16
_RIDGE = 1.0
_NEWTON_STEPS = 12
_BLOCK = 4096  # rows whose products are held at once


def conditional_discrepancy(x: Floats, y: Floats, z: Floats, seed: int) -> float:
    """`y` is the 0/1 column that tells the two contexts apart."""
    z, label = normal_scores(z), y[:, 0]
    embedded = factor(normal_scores(x), 1.0, _RANK // 2)
    embedded -= embedded.mean(axis=0)
    basis = factor(z, np.sqrt(max(z.shape[1], 1)), _RANK)
    chance = _propensity(np.column_stack([np.ones(len(z)), z, basis]), label)
    rng = np.random.default_rng(seed)

    # For the true labels and each draw, Σ φ ⊗ (φ, ψ) over the rows labelled 1; last, over all.
    rank, both = basis.shape[1], np.hstack([basis, embedded])
    sums = np.zeros((_DRAWS + 2, rank, both.shape[1]))
    for start in range(0, len(z), _BLOCK):
        rows = slice(start, start + _BLOCK)
        drawn = rng.random((_DRAWS, len(label[rows]))) < chance[rows]
        labels = np.vstack([label[rows], drawn, np.ones_like(label[rows])])
        sums += np.tensordot(labels, basis[rows, :, None] * both[rows, None], axes=1)
    one, other = (
        np.linalg.solve(side[..., :rank] + _RIDGE * np.eye(rank), side[..., rank:])
        for side in (sums[:-1], sums[-1] - sums[:-1])
    )
    gap = one - other
    statistics = (sums[-1, :, :rank] @ gap * gap).sum(axis=(1, 2))
    return _fitted_tail(statistics[0], statistics[1:])


def _propensity(design: Floats, label: Floats) -> Floats:
    """P(label = 1 | z), by logistic regression with a light ridge."""
    weights, ridge = np.zeros(design.shape[1]), 0.1
    for _ in range(_NEWTON_STEPS):
        chance = expit(design @ weights)
        curvature = (design.T * (chance * (1 - chance))) @ design + ridge * np.eye(len(weights))
        weights += np.linalg.solve(curvature, design.T @ (label - chance) - ridge * weights)
    return expit(design @ weights)


def _fitted_tail(statistic: float, draws: Floats) -> float:
    mean, variance = draws.mean(), draws.var()
    if variance <= (1e-6 * mean) ** 2:
        return np.nan
    skew = max(((draws - mean) ** 3).mean() / variance**1.5, 2 * np.sqrt(variance) / mean)
    centre = 2 * np.sqrt(variance) / skew
    return gamma_tail(statistic - mean + centre, centre, variance)
