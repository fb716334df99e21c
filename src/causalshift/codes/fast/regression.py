"""Regression across contexts: shared functions and offsets, and what they cost to state.

The same regression serves for the mean of a variable and for the log of its spread.
"""

import math
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.algebra import dot, moments
from causalshift.codes.fast.grouping import (
    NEW_FUNCTION,
    NEW_OFFSET,
    group_price,
    renumbered,
    share_functions,
    share_offsets,
)
from causalshift.codes.fast.process import BLOCK_PRICE, adapt, prune, solve
from causalshift.runtime.compiled import compiled, inner

DOUBT = 4.0  # rows' worth of belief that a context's noise is like the others'


class Regression(NamedTuple):
    fitted: Floats
    cost: float  # nats for the functions, the offsets and both partitions
    functions: Ints  # a label for each context
    offsets: Ints  # likewise; contexts that share an offset share a function
    weights: Floats  # (functions, features)
    covariance: Floats  # (functions, features, features)
    intercepts: Floats  # for each context


@compiled
def regress(
    features: Floats,
    blocks: Ints,
    spectrum: Floats,
    target: Floats,
    row_weights: Floats,
    bounds: Ints,
    known: Ints,
    tolerance: float,
) -> tuple[Floats, float, Ints, Ints, Floats, Floats, Floats]:
    """The fields of a `Regression`. Each context has its own noise level beside `row_weights`."""
    mass, means, scatter = moments(features, target, row_weights, bounds)
    contexts, size = len(mass), len(features)
    sizes, noise = np.zeros(contexts), np.zeros(contexts)
    variance = _variance(mass, means, scatter)
    for c in range(contexts):
        sizes[c] = bounds[c + 1] - bounds[c]
        noise[c] = scatter[c, size, size] / sizes[c]
    _steady(noise, sizes, variance * dot(mass, np.ones(contexts), contexts) / len(target))
    functions, apart = np.zeros(contexts, np.int64), np.arange(contexts)
    priors = np.zeros((1, size))
    for j in range(size):
        priors[0, j] = spectrum[j] * variance

    for step in range(4 if size else 0):
        if step >= 2 and contexts > 1:
            before, functions = (
                functions,
                _regroup(scatter, noise, priors, sizes, tolerance, functions),
            )
            if dot(1.0 * (functions - before), 1.0 * (functions - before), contexts) == 0:
                break
            priors = _restart(functions, spectrum, variance)
        for group in range(len(priors)):
            for _ in range(1 if step < 2 else 2):
                pooled = _pool(mass, means, scatter, noise, functions, group, apart)
                mean, covariance, _cost = solve(pooled, priors[group])
                adapt(priors[group], mean, covariance, blocks)
                for c in range(contexts):
                    if functions[c] == group:
                        noise[c] = _unexplained(scatter[c], mean, covariance) / sizes[c]
                _steady(noise, sizes, 0.0)

    offsets, intercepts, fitted = apart.copy(), np.zeros(contexts), np.zeros(len(target))
    weights, covariances = np.zeros((len(priors), size)), np.zeros((len(priors), size, size))
    cost = _partition_cost(functions, functions * 0, sizes, known * 0, tolerance, NEW_FUNCTION)
    for group in range(len(priors)):
        prior = priors[group]
        mean, covariance, _cost = solve(
            _pool(mass, means, scatter, noise, functions, group, apart), prior
        )
        _merge_offsets(
            mass, means, noise, sizes, known, tolerance, functions, group, mean, covariance, offsets
        )
        pooled = _pool(mass, means, scatter, noise, functions, group, offsets)
        for _ in range(3):
            mean, covariance, _cost = solve(pooled, prior)
            adapt(prior, mean, covariance, blocks)
            mean, covariance, _cost = solve(pooled, prior)
            if not prune(prior, mean, covariance, blocks):
                break
        mean, covariance, complexity = solve(pooled, prior)
        cost += complexity
        for block in range(len(blocks) - 1):
            cost += BLOCK_PRICE * (prior[blocks[block]] > 0)
        for j in range(size):
            weights[group, j] = mean[j]
            for k in range(size):
                covariances[group, j, k] = covariance[j, k]
    offsets = renumbered(offsets)
    cost += _partition_cost(offsets, functions, sizes, known, tolerance, NEW_OFFSET)

    precision, level, rows = np.zeros(contexts), np.zeros(contexts), np.zeros(contexts)
    for c in range(contexts):
        gap = means[c, size] - dot(means[c], weights[functions[c]], size)
        precision[offsets[c]] += mass[c] / noise[c]
        level[offsets[c]] += gap * mass[c] / noise[c]
        rows[offsets[c]] += sizes[c]
    for c in range(contexts):
        intercepts[c] = level[offsets[c]] / precision[offsets[c]]
        cost += 0.5 * math.log(1 + rows[c])
        here = fitted[bounds[c] : bounds[c + 1]]
        for i in range(len(here)):
            here[i] = intercepts[c]
        for j in range(size):
            weight, column = weights[functions[c], j], features[j, bounds[c] :]
            for i in range(len(here) if weight else 0):
                here[i] += weight * column[i]
    return fitted, cost, functions, offsets, weights, covariances, intercepts


@inner
def _variance(mass: Floats, means: Floats, scatter: Floats) -> float:
    """The target's weighted variance over all contexts."""
    last, total, centre, squares = means.shape[1] - 1, 0.0, 0.0, 0.0
    for c in range(len(mass)):
        total, centre = total + mass[c], centre + mass[c] * means[c, last]
    for c in range(len(mass)):
        squares += scatter[c, last, last] + mass[c] * (means[c, last] - centre / total) ** 2
    return squares / total + 1e-30


@inner
def _steady(noise: Floats, sizes: Floats, floor: float) -> None:
    """Keep a context of few rows from claiming far less noise than is typical."""
    logs = rows = 0.0
    for c in range(len(noise)):
        noise[c] = max(noise[c], 1e-6 * floor, 1e-30)
        logs, rows = logs + sizes[c] * math.log(noise[c]), rows + sizes[c]
    typical = math.exp(logs / rows)
    for c in range(len(noise)):
        noise[c] = max(noise[c], typical * DOUBT / (DOUBT + sizes[c] ** 2 / 25))


@inner
def _unexplained(scatter: Floats, mean: Floats, covariance: Floats) -> float:
    """A context's expected sum of squared residuals, given the uncertainty of the weights."""
    size = len(mean)
    total = scatter[size, size]
    for j in range(size):
        total += mean[j] * (2 * dot(scatter[j], mean, j) + scatter[j, j] * mean[j])
        total += 2 * dot(scatter[j], covariance[j], j) + scatter[j, j] * covariance[j, j]
        total -= 2 * mean[j] * scatter[size, j]
    return max(total, 1e-11 * scatter[size, size])


@inner
def _pool(
    mass: Floats,
    means: Floats,
    scatter: Floats,
    noise: Floats,
    functions: Ints,
    group: int,
    offsets: Ints,
) -> Floats:
    """A group's scatter in units of the noise, about one mean for each label in `offsets`."""
    contexts, size = means.shape
    total, centres, weights = np.zeros((size, size)), np.zeros((contexts, size)), np.zeros(contexts)
    gap = np.zeros(size)
    for c in range(contexts):
        if functions[c] == group:
            weight, label, inverse = mass[c] / noise[c], offsets[c], 1 / noise[c]
            between = weight * weights[label] / (weights[label] + weight)
            weights[label] += weight
            for j in range(size):
                gap[j] = means[c, j] - centres[label, j]
                centres[label, j] += gap[j] * weight / weights[label]
                row, own, pull = total[j], scatter[c, j], between * gap[j]
                for k in range(j + 1):
                    row[k] += own[k] * inverse + pull * gap[k]
    return total


@inner
def _regroup(
    scatter: Floats, noise: Floats, priors: Floats, sizes: Floats, tolerance: float, start: Ints
) -> Ints:
    """Share functions under the widest of the priors, with the features that can matter."""
    size, kept = priors.shape[1], 0
    index, prior = np.zeros(size + 1, np.int64), np.zeros(size)
    for j in range(size):
        widest = information = 0.0
        for group in range(len(priors)):
            widest = max(widest, priors[group, j])
        for c in range(len(noise)):
            information += scatter[c, j, j] / noise[c]
        if widest * information > 0.5:
            index[kept], prior[kept], kept = j, widest, kept + 1
    index[kept] = size
    scaled = np.zeros((len(noise), kept + 1, kept + 1))
    for c in range(len(noise)):
        for a in range(kept + 1):
            for b in range(a + 1):
                scaled[c, a, b] = scatter[c, index[a], index[b]] / noise[c]
    return share_functions(scaled, prior[:kept], sizes, tolerance, start)


@inner
def _restart(functions: Ints, spectrum: Floats, variance: float) -> Floats:
    """A broad prior for each new group."""
    groups = 0
    for label in functions:
        groups = max(groups, label + 1)
    fresh = np.zeros((groups, len(spectrum)))
    for group in range(groups):
        for j in range(len(spectrum)):
            fresh[group, j] = spectrum[j] * variance
    return fresh


@inner
def _merge_offsets(
    mass: Floats,
    means: Floats,
    noise: Floats,
    sizes: Floats,
    known: Ints,
    tolerance: float,
    functions: Ints,
    group: int,
    mean: Floats,
    covariance: Floats,
    offsets: Ints,
) -> None:
    """Write into `offsets`, for the group's contexts, the first one that shares their offset."""
    size, count, members = len(mean), 0, np.zeros(len(mass), np.int64)
    for c in range(len(mass)):
        if functions[c] == group:
            members[count], count = c, count + 1
    levels, joint, pulled = np.zeros(count), np.zeros((count, count)), np.zeros(size)
    rows, targets, typical = np.zeros(count), np.zeros(count, np.int64), 0.0
    for a in range(count):
        c = members[a]
        levels[a], rows[a], targets[a] = (
            means[c, size] - dot(means[c], mean, size),
            sizes[c],
            known[c],
        )
        typical += noise[c] * sizes[c] / mass[c] / count
        for j in range(size):
            pulled[j] = dot(covariance[j], means[c], size)
        for b in range(a + 1):
            joint[a, b] = joint[b, a] = dot(pulled, means[members[b]], size)
        joint[a, a] += noise[c] / mass[c]
    labels = share_offsets(levels, joint, typical, rows, targets, tolerance)
    for a in range(count):
        first = 0
        while labels[first] != labels[a]:
            first += 1
        offsets[members[a]] = members[first]


@inner
def _partition_cost(
    labels: Ints, within: Ints, sizes: Floats, known: Ints, tolerance: float, price: float
) -> float:
    """Nats to split each group of `within` as `labels` does. Known targets are split for free."""
    contexts, cost = len(labels), 0.0
    counts, rows = np.zeros((2, contexts), np.int64), np.zeros((2, contexts))
    owner = np.zeros(contexts, np.int64)
    for c in range(contexts):
        if not known[c]:
            owner[labels[c]] = within[c]
            for level, label in enumerate((labels[c], within[c])):
                counts[level, label] += 1
                rows[level, label] += sizes[c]
    for label in range(contexts):
        if counts[0, label]:
            whole = rows[1, owner[label]]
            cost += price + group_price(counts[0, label], rows[0, label], whole, tolerance)
        if counts[1, label]:
            cost += math.lgamma(counts[1, label]) - price
    return cost
