"""The length of the residuals, in nats: Gaussian, or under a shape learnt from them."""

import math

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.algebra import dot
from causalshift.runtime.compiled import compiled, inner

BINS = 256
SQUASH = 2.0  # residuals are binned on r / (SQUASH + |r|), so the tails fall as 1 / r²
SHAPE_PRICE = 8.0
ESCAPE = 1e-4  # the chance that a value is coded by its frequency alone, whatever the model


@compiled
def residual_length(
    cells: Floats, mean: Floats, spread: Floats, residuals: Floats, bounds: Ints, groups: Ints
) -> float:
    """The groups of contexts share one shape, or each has its own, whichever is shorter."""
    contexts = len(groups)
    counts, gaussian = np.zeros((contexts + 1, BINS)), np.zeros(contexts + 1)
    for c in range(contexts):
        for i in range(bounds[c], bounds[c + 1]):
            counts[groups[c], min(int(_place(residuals[i])), BINS - 1)] += 1
            gaussian[groups[c]] += _gaussian(cells, i, mean[i], spread[i])
    shapes, apart, used = np.zeros((contexts + 1, BINS + 1)), 0.0, 0
    costs, normal = np.zeros(contexts + 1), _normal_bins()
    for group in range(contexts + 1):  # the last stands for all together
        if dot(counts[group], counts[group], BINS) and (group < contexts or used > 1):
            estimate, costs[group] = _learn_shape(counts[group], normal, shapes[group])
            if group < contexts:
                apart, used = apart + min(estimate, 0.0), used + 1
                gaussian[contexts] += gaussian[group]
                for k in range(BINS):
                    counts[contexts, k] += counts[group, k]
            elif estimate < apart:
                groups = groups * 0 + contexts
    total = 0.0
    for group in range(contexts + 1):
        free, present = costs[group], False
        for c in range(contexts):
            if groups[c] == group:
                present = True
                for i in range(bounds[c], bounds[c + 1] if free < np.inf else 0):
                    free += _shaped(cells, i, mean[i], spread[i], shapes[group])
        total += min(gaussian[group], free) if present else 0.0
    return total


@inner
def _place(residual: float) -> float:
    return (residual / (SQUASH + abs(residual)) + 1) * (BINS / 2)


@inner
def normal_mass(low: float, high: float) -> float:
    if low > 0:
        low, high = -high, -low
    return 0.5 * (math.erfc(-high / math.sqrt(2)) - math.erfc(-low / math.sqrt(2)))


@inner
def _gaussian(cells: Floats, i: int, mean: float, spread: float) -> float:
    low, high = (cells[1, i] - mean) / spread, (cells[2, i] - mean) / spread
    middle = (low + high) / 2
    if high - low < 0.1 and abs(middle) < 4:
        return 0.5 * middle * middle - math.log((high - low + 1e-300) / math.sqrt(2 * math.pi))
    return -math.log(normal_mass(low, high) + ESCAPE * cells[3, i])


@inner
def _shaped(cells: Floats, i: int, mean: float, spread: float, cumulative: Floats) -> float:
    low, high = _place((cells[1, i] - mean) / spread), _place((cells[2, i] - mean) / spread)
    a, b = min(int(low), BINS - 1), min(int(high), BINS - 1)
    mass = cumulative[b] - cumulative[a]
    mass += (high - b) * (cumulative[b + 1] - cumulative[b])
    mass -= (low - a) * (cumulative[a + 1] - cumulative[a])
    return -math.log(max(mass, 0.0) + ESCAPE * cells[3, i])


@inner
def _normal_bins() -> Floats:
    """The length of each bin under the standard normal."""
    lengths = np.zeros(BINS)
    for k in range(BINS):
        t = (k + 0.5) / (BINS / 2) - 1
        r, width = SQUASH * t / (1 - abs(t)), SQUASH / (1 - abs(t)) ** 2 / (BINS / 2)
        lengths[k] = min(0.5 * r * r - math.log(width / math.sqrt(2 * math.pi)), 16.0)
    return lengths


@inner
def _learn_shape(counts: Floats, normal: Floats, cumulative: Floats) -> tuple[float, float]:
    """Smooth the counts as much as leave-one-out likes, into a distribution function.

    Returns about what that costs over a Gaussian, and the part of it that pays for the shape
    (infinite if it is not worth trying).
    """
    rows, gaussian = 0.0, dot(counts, normal, BINS)
    for k in range(BINS):
        rows += counts[k]
    smooth, best, price = np.zeros(BINS), np.inf, np.inf
    for width in (16.0, 8.0, 4.0, 2.0, 1.0):
        reach = int(3.5 * width)
        kernel, padded = np.zeros(2 * reach + 1), np.zeros(BINS + 2 * reach)
        for k in range(len(kernel)):
            kernel[k] = math.exp(-0.5 * ((k - reach) / width) ** 2)
        for k in range(BINS):
            padded[k + reach] = counts[k]
        total = length = optimism = 0.0
        for k in range(BINS):
            smooth[k] = dot(kernel, padded[k:], len(kernel)) + 2.5 * width / BINS
            total += smooth[k]
        for k in range(BINS):
            if counts[k]:
                length -= counts[k] * math.log(smooth[k] / total)
                optimism += counts[k] / (smooth[k] - 0.5)
        if length + 1.5 * optimism > best:
            break
        best, price = length + 1.5 * optimism, 1.5 * optimism + SHAPE_PRICE
        for k in range(BINS):
            cumulative[k + 1] = cumulative[k] + smooth[k] / total
    excess = best + SHAPE_PRICE - gaussian
    return excess, price if excess < 5 else np.inf
