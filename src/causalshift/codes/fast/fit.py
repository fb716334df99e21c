"""One mechanism on one scale: fit the mean, then the spread, reweigh the rows, and repeat."""

import math
import os
from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats, Ints
from causalshift.codes.fast.design import Block, Layout, features_of, layout_of, spread_layout
from causalshift.codes.fast.noise import residual_length
from causalshift.codes.fast.regression import Regression, regress
from causalshift.codes.fast.rows import (
    associations,
    errors_of,
    log_size,
    log_spread,
    reweigh,
    standardise,
)
from causalshift.codes.fast.target import Target

MOST_TERMS = int(os.environ.get("MT", 50))  # beside the main effects
HINT = float(os.environ.get("HINT", 1.0))
PASSES = int(os.environ.get("PASSES", 6))
SETTLED = 0.1  # the share of precision that new weights must promise, to be worth a pass
GAIN = 0.02  # nats a row that the last pass must have gained, likewise
HOPE = 0.15  # nats a row by which a scale may trail its rival after one pass, and go on


class Rows(NamedTuple):
    inputs: Floats  # (inputs, 2, rows)
    flags: int  # how many of the last inputs are only ever 0 or 1
    bounds: Ints
    known: Ints  # 1 for a context that is known to have its own mechanism
    trust: Floats  # first weights: low where the child or a parent lies very far out
    jitter: Floats  # fixed standard normal numbers, to place a tied value within its cell


class Part(NamedTuple):
    """The mean, or the log of the spread."""

    layout: Layout
    features: Floats
    regression: Regression


class Fit(NamedTuple):
    length: float  # nats
    groups: Ints
    target: Target
    bounds: Ints
    mean: Part
    spread: Part
    sd: Floats  # for each row
    residuals: Floats  # standardised
    floor: float  # of the fitted mean, as an input to the spread


def fit(
    target: Target,
    rows: Rows,
    always: tuple[Block, ...],
    trying: tuple[Block, ...],
    rival: float = math.inf,
) -> Fit:
    """The shortest of the passes. Blocks in `trying` stay while they pay, and bring finer ones."""
    count = len(rows.trust)
    response, weights, sd = target.cells[0], rows.trust, np.zeros(count)
    best, tried = None, {*always, *trying}
    for _ in range(PASSES):
        latest = _pass(target, rows, layout_of(always + trying), response, weights, sd)
        gain = math.inf if best is None else best.length - latest.length
        best = latest if best is None or gain > 0 else best
        if gain <= 0 or latest.length - min(2 * gain, HOPE * count) > rival:
            break
        mean, sd = latest.mean.regression, latest.sd
        response, weights, promise = reweigh(
            target.cells, mean.fitted, sd, latest.residuals, weights, rows.bounds, target.coarse
        )
        useful = useful_blocks(latest.mean)
        trying = tuple(block for block in useful if block not in always)
        finer = tuple(dict.fromkeys(b for block in useful for b in block.finer() if b not in tried))
        room = MOST_TERMS - len(layout_of(trying).spectrum)
        finer = _promising(finer, rows.inputs, latest.residuals, weights, room)
        unsettled = (promise > SETTLED or target.coarse) and gain > GAIN * count
        if not finer and not unsettled:
            break
        trying += finer
        tried.update(finer)
    assert best is not None
    return best


def _promising(
    blocks: tuple[Block, ...], inputs: Floats, residuals: Floats, weights: Floats, room: int
) -> tuple[Block, ...]:
    """The blocks on which the residuals depend most, as far as there is room for their terms."""
    if not blocks or room <= 0:
        return ()
    layout, chosen = layout_of(blocks), []
    sizes = np.diff(layout.starts)
    squares = associations(features_of(inputs, layout.terms), residuals, weights)
    excess = (np.add.reduceat(squares, layout.starts[:-1]) - sizes) / np.sqrt(2 * sizes)
    for b in np.argsort(-excess).tolist():
        if excess[b] > HINT and room > 0:
            chosen.append(blocks[b])
            room -= sizes[b]
    return tuple(chosen)


def useful_blocks(part: Part) -> list[Block]:
    used = part.regression.weights[:, part.layout.starts[:-1]].any(axis=0).tolist()
    return [block for block, on in zip(part.layout.blocks, used, strict=True) if on]


def _pass(
    target: Target, rows: Rows, layout: Layout, response: Floats, weights: Floats, sd: Floats
) -> Fit:
    def regressed(layout: Layout, features: Floats, response: Floats, weights: Floats) -> Part:
        _, starts, _, spectrum, basic = layout
        found = regress(
            features, starts, spectrum, basic, response, weights, rows.bounds, rows.known
        )
        return Part(layout, features, Regression(*found))

    mean = regressed(layout, features_of(rows.inputs, layout.terms), response, weights)
    fitted, floor = mean.regression.fitted, 1.0
    errors = errors_of(target.cells, fitted, sd, rows.jitter, rows.bounds, target.coarse)
    layout = spread_layout(len(rows.inputs) - rows.flags)
    features = features_of(rows.inputs, layout.terms)
    if len(features):
        floor = log_size(fitted, target.zero, errors, features[-1])
    spread = regressed(layout, features, log_spread(errors, sd), np.ones(len(sd)))
    logs = spread.regression
    sd, residuals = standardise(errors, logs.fitted, logs.offsets, rows.bounds)

    labels: dict[tuple[int, int], int] = {}
    pairs = zip(mean.regression.offsets.tolist(), logs.offsets.tolist(), strict=True)
    groups = np.array([labels.setdefault(pair, len(labels)) for pair in pairs])
    signed, turned = sd, residuals
    if len(features) and logs.weights[:, -1].max() > 0.5:
        # Noise that multiplies the mean is mirrored where the mean is negative.
        side, skew = np.where(fitted < target.zero, -1.0, 1.0), residuals.clip(-2, 2)
        skew *= skew * skew
        if abs(skew @ side) > abs(skew.sum()):
            signed, turned = sd * side, residuals * side
    length = residual_length(target.cells, fitted, signed, turned, rows.bounds, groups)
    length += mean.regression.cost + logs.cost + target.price
    return Fit(length, groups, target, rows.bounds, mean, spread, sd, residuals, floor)
