"""How a variable's mechanism in each context differs from its reference."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats
from causalshift.mechanisms.groups import GroupedFit

TAILS = 8  # degrees of freedom under which evidence is summed, so that no one row decides


class Change(NamedTuple):
    variable: int
    context: int
    kind: str
    size: float  # in the variable's units
    standardised: float  # in standard deviations of the reference's noise
    evidence: float  # bits
    overlap: float


def changes(grouped: GroupedFit, reference: int, overlaps: Floats) -> Iterator[Change]:
    """One for each context outside the group `reference`."""
    start = 0
    for context in grouped.order:
        span = slice(start, start + grouped.columns.sizes[context])
        start, group = span.stop, int(grouped.group_of[context])
        if group != reference:
            found = _compare(grouped, span, group, reference)
            yield Change(grouped.child, context, *found, float(overlaps[context]))


def _compare(
    grouped: GroupedFit, span: slice, group: int, reference: int
) -> tuple[str, float, float, float]:
    fit, values = grouped.fit, grouped.columns.values[grouped.child]
    seen = values[grouped.rows[span]]
    if max(group, reference) >= grouped.varying:
        usual = values[grouped.rows[grouped.span(reference)]]
        size = float(seen.mean() - usual.mean())
        spread = usual.std() if reference < grouped.varying else values.std()
        held, other = (seen, usual) if group >= grouped.varying else (usual, seen)
        chance = (1 + (other == held[0]).sum()) / (2 + len(other))
        kind = "cut" if group >= grouped.varying else "function"
        return kind, size, size / (spread or values.std()), -len(held) * math.log2(chance)

    own, other = fit.mean.functions[[group, reference]]
    mean, sd = fit.mean.fitted[span], fit.sd[span]
    usual_mean = (
        fit.mean.intercepts[reference] + fit.mean.weights[other] @ fit.for_mean.features[:, span]
    )
    spread_weights = fit.spread.weights[fit.spread.functions[reference]]
    usual_log = grouped.spread_levels[reference] + spread_weights @ fit.for_spread.features[:, span]
    usual_sd = np.exp(usual_log.clip(-23, 200))
    coded = mean + sd * fit.residuals[span]
    gain = _length(coded, usual_mean, usual_sd) - (best := _length(coded, mean, sd))

    centre, noise = grouped.outcome.moments(mean, sd)
    usual_centre, usual_noise = grouped.outcome.moments(usual_mean, usual_sd)
    unit = float(np.median(usual_noise) or values.std())
    if own != other and fit.mean.weights[[own, other]].any():
        kind = "function" if fit.mean.weights[own].any() else "cut"
        size = float(np.sqrt(np.mean((centre - usual_centre) ** 2)))
    elif (
        _length(coded, mean, usual_sd) - best < gain / 2
        or np.mean(np.abs(mean - usual_mean) / np.maximum(sd, usual_sd)) > 1
    ):
        kind, size = "offset", float(np.mean(centre - usual_centre))
    else:
        kind, size = "noise", float(np.mean(noise - usual_noise))
    return kind, size, size / unit, max(gain, 0.0)


def _length(values: Floats, mean: Floats, sd: Floats) -> float:
    """Bits under Student's t, less a constant."""
    errors = ((values - mean) / sd) ** 2 / (TAILS - 2)
    return float(np.sum(np.log2(sd) + (TAILS + 1) / 2 * np.log2(1 + errors)))
