"""One mechanism on one scale: fit the mean, then the spread, reweigh the rows, and repeat."""

import math
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.design import Layout
from causalshift.codes.fast.noise import normal_mass, residual_length
from causalshift.codes.fast.regression import Regression, regress
from causalshift.codes.fast.target import Target
from causalshift.runtime.compiled import compiled

import os

PASSES = int(os.environ.get("PASSES", 4))
SETTLED = float(os.environ.get("SETTLED", 0.1))
TINY = 1e-10  # the least spread, in units of the variable's own


class Inputs(NamedTuple):
    layout: Layout
    features: Floats


class Rows(NamedTuple):
    bounds: Ints
    known: Ints  # 1 for a context that is known to have its own mechanism
    trust: Floats  # first weights: low where the child or a parent lies very far out
    jitter: Floats  # fixed standard normal numbers, to place a tied value within its cell


class Fit(NamedTuple):
    length: float  # nats
    groups: Ints
    target: Target
    mean: Regression
    spread: Regression  # of the log
    sd: Floats  # for each row
    residuals: Floats  # standardised
    for_mean: Inputs
    for_spread: Inputs
    floor: float  # of the fitted mean, as an input to the spread


def fit(target: Target, for_mean: Inputs, for_spread: Inputs, rows: Rows, tolerance: float) -> Fit:
    def regressed(inputs: Inputs, response: Floats, weights: Floats) -> Regression:
        features, (_, _, spectrum, blocks) = inputs.features, inputs.layout
        return Regression(
            *regress(
                features, blocks, spectrum, response, weights, rows.bounds, rows.known, tolerance
            )
        )

    cells, ones = target.cells, np.ones(len(rows.trust))
    response, weights, sd, floor = cells[0], rows.trust, np.zeros(len(ones)), 1.0
    for step in range(PASSES):
        mean = regressed(for_mean, response, weights)
        errors = _errors(cells, mean.fitted, sd, rows.jitter, rows.bounds, target.coarse)
        if len(for_spread.features):
            floor = _log_size(mean.fitted, target.zero, errors, for_spread.features[-1])
        spread = regressed(for_spread, _log_spread(errors, sd), ones)
        residuals = _standardise(errors, spread.fitted, spread.offsets, rows.bounds, sd)
        if not len(for_mean.features) and not target.coarse and step:
            break
        used = weights
        response, weights, moved = _reweigh(
            cells, mean.fitted, sd, residuals, used, rows.bounds, target.coarse
        )
        if moved < SETTLED and not target.coarse:
            break
    groups = np.unique(mean.offsets * len(mean.offsets) + spread.offsets, return_inverse=True)[1]
    length = residual_length(cells, mean.fitted, sd, residuals, rows.bounds, groups)
    return Fit(
        length + mean.cost + spread.cost + target.price,
        groups,
        target,
        mean,
        spread,
        sd,
        residuals,
        for_mean,
        for_spread,
        floor,
    )


@compiled
def _within_cell(low: float, high: float, mean: float, sd: float) -> tuple[float, float]:
    """Mean and variance of a standardised Gaussian error, given the cell that it fell in."""
    a, b = max((low - mean) / sd, -30.0), min((high - mean) / sd, 30.0)
    mass = normal_mass(a, b) * math.sqrt(2 * math.pi)
    if b - a < 0.05 or mass < 1e-12:
        return min(max(0.0, (low - mean) / sd), (high - mean) / sd), 0.0
    at_a, at_b = math.exp(-0.5 * a * a) / mass, math.exp(-0.5 * b * b) / mass
    return at_a - at_b, max(1 + a * at_a - b * at_b - (at_a - at_b) ** 2, 0.0)


@compiled
def _errors(
    cells: Floats, mean: Floats, sd: Floats, jitter: Floats, bounds: Ints, coarse: bool
) -> Floats:
    """Each row's error. On the first pass `sd` is zero, and is set to each context's level."""
    errors = np.zeros(len(mean))
    for i in range(len(mean)):
        errors[i] = cells[0, i] - mean[i]
    for c in range(len(bounds) - 1 if sd[0] == 0 else 0):
        level = 0.0
        for i in range(bounds[c], bounds[c + 1]):
            level += math.sqrt(min(abs(errors[i]), 100.0)) / (bounds[c + 1] - bounds[c])
        for i in range(bounds[c], bounds[c + 1]):
            sd[i] = max(1.48 * level**2, 0.3 if coarse else TINY)
    for i in range(len(mean) if coarse else 0):
        if cells[3, i] * len(mean) > 1.5:
            centre, variance = _within_cell(cells[1, i], cells[2, i], mean[i], sd[i])
            errors[i] = sd[i] * (centre + math.sqrt(variance) * jitter[i])
    return errors


@compiled
def _log_size(mean: Floats, zero: float, errors: Floats, out: Floats) -> float:
    """log |mean|, which multiplicative noise follows, floored at the errors seen near zero."""
    if np.isnan(zero):
        for i in range(len(mean)):
            out[i] = mean[i]
        return 1.0
    floor = 0.0
    for i in range(len(mean)):
        floor += min(abs(errors[i]), 1.0) / len(mean)
    for _ in range(4):
        near, total = 3.0, 3 * floor
        for i in range(len(mean)):
            if abs(mean[i] - zero) < 3 * floor:
                near, total = near + 1, total + min(abs(errors[i]), 3 * floor)
        floor = max(total / near, TINY)
    for i in range(len(mean)):
        out[i] = 0.5 * math.log((mean[i] - zero) ** 2 + floor**2)
    return floor


@compiled
def _log_spread(errors: Floats, sd: Floats) -> Floats:
    """A response whose regression is one Newton step from `sd` towards the log spread.

    log(|e| + κ) is nearly as efficient as e² for Gaussian errors, and shrugs off heavy tails.
    """
    response, small = np.zeros(len(sd)), 0.0
    for i in range(len(sd)):
        small += min(abs(errors[i]) / sd[i], 1.0) ** 0.25 / len(sd)
    kappa, centre, slope = 0.8 * small**4 + 1e-6, 0.0, 1e-6
    for i in range(len(sd)):
        size = abs(errors[i]) / sd[i]
        response[i] = math.log(size + kappa)
        centre, slope = centre + response[i] / len(sd), slope + size / (size + kappa) / len(sd)
    for i in range(len(sd)):
        step = response[i] - centre
        response[i] = math.log(sd[i]) + step + min(max(step * (1 / slope - 1), -1.0), 1.0)
    return response


@compiled
def _standardise(errors: Floats, logs: Floats, levels: Ints, bounds: Ints, sd: Floats) -> Floats:
    """Set `sd` from its fitted log, so that each level's residuals have unit variance."""
    residuals, variance = np.zeros(len(sd)), np.ones(len(levels))
    for i in range(len(sd)):
        sd[i] = max(math.exp(min(logs[i], 200.0)), TINY)
        residuals[i] = errors[i] / sd[i]
    for _ in range(2):
        squares, rows = np.zeros(len(levels)), np.zeros(len(levels))
        for c in range(len(levels)):
            here, total, most = residuals[bounds[c] : bounds[c + 1]], 0.0, 25 * variance[levels[c]]
            for i in range(len(here)):
                total += min(here[i] ** 2, most)
            squares[levels[c]] += total
            rows[levels[c]] += len(here)
        for level in range(len(levels)):
            variance[level] = (squares[level] + 1) / (rows[level] + 1)
    for c in range(len(levels)):
        factor = math.sqrt(variance[levels[c]])
        for i in range(bounds[c], bounds[c + 1]):
            sd[i], residuals[i] = sd[i] * factor, residuals[i] / factor
    return residuals


@compiled
def _reweigh(
    cells: Floats,
    mean: Floats,
    sd: Floats,
    residuals: Floats,
    before: Floats,
    bounds: Ints,
    coarse: bool,
) -> tuple[Floats, Floats, float]:
    """The next response and weights, and how much those weights differ from the last."""
    response, weights, moved = np.zeros(len(sd)), np.zeros(len(sd)), 0.0
    for i in range(len(sd)):
        response[i], information = cells[0, i], 1 / max(1.0, (residuals[i] / 3.5) ** 4)
        if coarse and cells[3, i] * len(sd) > 1.5:
            centre, variance = _within_cell(cells[1, i], cells[2, i], mean[i], sd[i])
            response[i] = mean[i] + sd[i] * centre / max(1 - variance, 0.02)
            information *= max(1 - variance, 0.02)
        weights[i] = information / sd[i] ** 2
    for c in range(len(bounds) - 1):  # the share of precision that the last weights wasted
        old, new, cross = 0.0, 0.0, 0.0
        for i in range(bounds[c], bounds[c + 1]):
            old, new = old + before[i], new + weights[i]
            cross += before[i] ** 2 * sd[i] ** 2 * max(1.0, (residuals[i] / 3.5) ** 2)
        moved += (1 - old**2 / (new * cross)) * (bounds[c + 1] - bounds[c]) / len(sd)
    return response, weights, moved
