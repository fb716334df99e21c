"""Eq. 6 for a kernel K = a·ΦΦᵀ given by its features, as a function of amplitude a and noise σ².

With the ratio r = a/σ² and Q = yᵀ(I + rΦΦᵀ)⁻¹y, the negative log marginal likelihood is

    ½ [Q/σ² + n log 2πσ² + log det(I + rΦᵀΦ)].

One reduction of the Gram matrix of [Φ y] to tridiagonal form, which rotates the features and
leaves y alone, makes each further ratio cost one pass over two diagonals.
"""

import math

import numpy as np
from scipy.linalg import lapack

from causalshift.arrays import Floats


class Marginal:
    """The marginal likelihood of one group's rows, in nats, at one length scale."""

    def __init__(self, gram: Floats, rows: int, least_noise: float) -> None:
        self.rows, self.least_noise = rows, least_noise
        _, self.diagonal, beside, _, _ = lapack.dsytrd(gram, lwork=32 * len(gram))
        self.beside = np.append(beside, 0.0)

    def profile(self, ratios: Floats) -> tuple[Floats, Floats]:
        """The cost at each ratio with the noise variance at its best, and that variance."""
        pivots = self._pivots(ratios)
        quadratic = pivots[:, -1]
        noise = np.maximum(quadratic / self.rows, self.least_noise)
        log_det = np.log(pivots[:, :-1] * ratios[:, None]).sum(axis=1)
        return (quadratic / noise + self.rows * np.log(2 * np.pi * noise) + log_det) / 2, noise

    def minimum(self, ratios: Floats) -> tuple[float, float]:
        """The least cost and its ratio, by a parabola through the best of a geometric grid."""
        costs, _ = self.profile(ratios)
        at = int(costs.argmin())
        if at in (0, len(ratios) - 1):
            return costs[at], ratios[at]
        before, least, after = costs[at - 1 : at + 2].tolist()
        shift = (before - after) / (2 * ((before - least) + (after - least)))
        return least - shift * (before - after) / 4, ratios[at] * (ratios[1] / ratios[0]) ** shift

    def terms(self, ratio: float, noise: float) -> tuple[float, float, float]:
        """The negative log-likelihood at the fitted function, ½‖f‖², and ½ log det(I + K/σ²)."""
        pivots = self._pivots(np.array([ratio]))[0]
        weights = np.cumprod((self.beside[:-1] / pivots[:-1])[::-1])  # up to their signs
        norm = weights @ weights / (2 * ratio * noise)
        fit = (pivots[-1] / noise + self.rows * math.log(2 * math.pi * noise)) / 2 - norm
        return fit, norm, np.log(pivots[:-1] * ratio).sum() / 2

    def _pivots(self, ratios: Floats) -> Floats:
        """A row for each ratio: the Cholesky pivots of ΦᵀΦ + I/r, and then Q."""
        diagonals = self.diagonal + 1 / ratios[:, None]
        diagonals[:, -1] = self.diagonal[-1] + np.finfo(float).tiny  # y may be all zeros
        # Laid end to end, the matrices of all ratios are one tridiagonal matrix.
        beside = self.beside[None].repeat(len(ratios), axis=0).ravel()[:-1]
        pivots, _, failed = lapack.dpttrf(diagonals.ravel(), beside, True, True)
        if failed:
            raise np.linalg.LinAlgError("The amplitude is too large for this Gram matrix.")
        return pivots.reshape(diagonals.shape)
