"""One Gaussian process in weight space, whose prior is fitted block by block."""

import math

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.algebra import condition, factorise, posterior
from causalshift.runtime.compiled import inner

BLOCK_PRICE = 2.5  # nats to switch a block of features on and state its prior variance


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
    cost, _ = factorise(work, variances, kept)
    small_mean, small = posterior(work, kept)
    mean, covariance = np.zeros(size), np.zeros((size, size))
    for a in range(kept):
        mean[index[a]] = small_mean[a]
        cost += 0.5 * small_mean[a] ** 2 / variances[a]
        for b in range(kept):
            covariance[index[a], index[b]] = small[a, b]
    return mean, covariance, cost


@inner
def adapt(prior: Floats, mean: Floats, covariance: Floats, blocks: Ints) -> None:
    """Rescale each block's prior variances, in place, by MacKay's fixed point of the evidence."""
    for block in range(len(blocks) - 1):
        if prior[blocks[block]] > 0:
            norm = freedom = 1e-4  # a block of which the data say nothing keeps its prior
            for j in range(blocks[block], blocks[block + 1]):
                norm += mean[j] ** 2 / prior[j]
                freedom += max(1 - covariance[j, j] / prior[j], 0.0)
            for j in range(blocks[block], blocks[block + 1]):
                prior[j] *= norm / freedom


@inner
def prune(prior: Floats, mean: Floats, covariance: Floats, blocks: Ints) -> bool:
    """Switch off the blocks that do not pay their price, weakest first. Overwrites its inputs.

    A block's worth is the Savage-Dickey ratio: prior over posterior density at zero.
    """
    work, along, pruned = np.zeros((len(prior), len(prior))), np.zeros(len(prior)), False
    while True:
        weakest, least = -1, BLOCK_PRICE
        for block in range(len(blocks) - 1):
            start, size, worth = blocks[block], blocks[block + 1] - blocks[block], 0.0
            if prior[start] == 0:
                continue
            for a in range(size):
                along[a] = mean[start + a]
                for b in range(size):
                    work[a, b] = covariance[start + a, start + b]
            for a in range(size):
                pivot = max(work[a, a], 1e-30 * prior[start + a])
                worth += 0.5 * (along[a] ** 2 / pivot + math.log(pivot / prior[start + a]))
                for b in range(a + 1, size):
                    along[b] -= work[a, b] / pivot * along[a]
                    for k in range(b, size):
                        work[b, k] -= work[a, b] / pivot * work[a, k]
            if worth < least:
                weakest, least = block, worth
        if weakest < 0:
            return pruned
        for j in range(blocks[weakest], blocks[weakest + 1]):
            for k in range(len(prior)):
                along[k] = covariance[j, k]
            condition(mean, covariance, along, mean[j], max(along[j], 1e-30 * prior[j]))
            prior[j], pruned = 0.0, True
