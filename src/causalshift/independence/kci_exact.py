"""KCI (Zhang et al. 2011) with whole kernel matrices, at its authors' widths and ridge.

With nothing to condition on it is HSIC, which for a 0/1 column is the two-sample MMD test.
"""

import threading
from contextlib import nullcontext

import numpy as np
from scipy.spatial.distance import cdist

from causalshift.arrays import Floats
from causalshift.independence.columns import standardised
from causalshift.independence.kernels import gamma_tail

_RIDGE = 1e-3
_LARGE = 2.5e8  # bytes
_ONE_LARGE_TEST = threading.Lock()  # memory is checked for one test, however many threads run


def bytes_needed(rows: int) -> int:
    return 5 * 8 * rows**2  # no more than five matrices are alive at once


def exact_kci(x: Floats, y: Floats, z: Floats) -> float:
    with _ONE_LARGE_TEST if bytes_needed(len(x)) > _LARGE else nullcontext():
        return _p_value(standardised(x), standardised(y), standardised(z))


def _p_value(x: Floats, y: Floats, z: Floats) -> float:
    rows = len(x)
    size = (rows >= 200) + (rows >= 1200)
    if not z.shape[1]:
        width = (0.8, 0.5, 0.3)[size]
        kx, ky = (_centred_kernel(side, width / np.sqrt(side.shape[1])) for side in (x, y))
        variance = 2 * np.vdot(kx, kx) * np.vdot(ky, ky) / rows**2
        return gamma_tail(float(np.vdot(kx, ky)), kx.trace() * ky.trace() / rows, variance)
    width = (1.2, 0.7, 0.4)[size] * np.sqrt(z.shape[1])
    residual = np.linalg.inv(_centred_kernel(z, width) / _RIDGE + np.eye(rows))
    product = residual @ _centred_kernel(np.hstack([x, z / 2]), width) @ residual
    product *= residual @ _centred_kernel(y, width) @ residual
    return gamma_tail(product.sum(), product.trace(), 2 * np.vdot(product, product))


def _centred_kernel(points: Floats, width: float) -> Floats:
    kernel = np.exp(cdist(points, points, "sqeuclidean") / (-2 * width**2))
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    return kernel
