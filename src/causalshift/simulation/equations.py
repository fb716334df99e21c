"""Structural equations that change between contexts: Eq. 8 of the LINC paper and two variants."""

import math
from dataclasses import dataclass, replace

import numpy as np

from causalshift.arrays import Bools, Floats, Ints
from causalshift.graphs.dags import causal_order

MODELS = ("additive", "multiplicative", "linear")
INTERVENTIONS = ("soft", "noise", "hard")
SHAPES = (np.square, lambda x: x**3, np.tanh, np.sinc)
REACH = 4.0  # shapes level off this many standard deviations out, so chains of cubes stay bounded
GAP = 0.5  # two mechanisms of a variable differ by this much in some parameter, while there is room


@dataclass(frozen=True)
class Equation:
    weights: tuple[float, ...]
    offset: float = 0.0
    noise: float = 1.0

    @property
    def parameters(self) -> tuple[float, ...]:
        return (*self.weights, self.offset, math.log2(self.noise))


@dataclass(frozen=True)
class Equations:
    """Draws the equations of a system, and rows from them."""

    model: str
    interventions: tuple[str, ...]  # each change is of one of these kinds
    shared: int | None  # the most changed mechanisms that a variable has
    rng: np.random.Generator

    def sample(self, dag: Bools, targets: Bools, rows: int) -> tuple[Floats, Bools, Ints]:
        """Values (contexts, rows, variables), the edges at work in some context, and groups."""
        values = np.zeros((targets.shape[1], rows, len(dag)))
        at_work, groups = np.zeros_like(dag), np.zeros(targets.shape, np.int64)
        for child in causal_order(dag):
            parents = np.flatnonzero(dag[:, child])
            equations = self._by_context(len(parents), targets[child])
            column = self._column(values[:, :, parents], equations)
            values[:, :, child] = (column - column.mean()) / column.std()
            at_work[parents, child] = np.any([each.weights for each in equations], axis=0)
            groups[child] = [equations.index(each) for each in equations]
        return values, at_work, groups

    def _by_context(self, parents: int, targeted: Bools) -> list[Equation]:
        drawn = [Equation(self._weights(parents))]
        changes = int(targeted.sum())
        distinct = min(changes, self.shared or changes)
        for _ in range(distinct):
            drawn.append(self._apart_from(drawn))
        choice = np.zeros(len(targeted), int)
        choice[targeted] = self.rng.permutation(np.resize(np.arange(1, distinct + 1), changes))
        return [drawn[index] for index in choice]

    def _apart_from(self, drawn: list[Equation]) -> Equation:
        """A change to the first equation that is not a near copy of any drawn before."""
        kind = self.rng.choice(self.interventions)
        candidates = [self._change(drawn[0], kind) for _ in range(30)]
        new, old = (np.array([each.parameters for each in some]) for some in (candidates, drawn))
        nearest = np.abs(new[:, None] - old).max(axis=2).min(axis=1)
        return candidates[np.minimum(nearest, GAP).argmax()]

    def _change(self, base: Equation, kind: str) -> Equation:
        rng = self.rng
        if kind == "noise":
            return replace(base, noise=rng.uniform(2, 5))
        if not base.weights:  # a root has no weight to redraw or cut
            offset = rng.uniform(0.5, 2) * rng.choice([-1, 1])
            return Equation((), offset, noise=rng.uniform(1.5, 2) ** rng.choice([-1, 1]))
        if kind == "hard":
            return Equation((0.0,) * len(base.weights))
        return Equation(self._weights(len(base.weights)))

    def _weights(self, count: int) -> tuple[float, ...]:
        if self.model == "linear":
            return tuple(self.rng.uniform(0.5, 1.5, count) * self.rng.choice([-1, 1], count))
        return tuple(self.rng.uniform(0.5, 2.5, count))

    def _column(self, parents: Floats, equations: list[Equation]) -> Floats:
        rng, size = self.rng, parents.shape[:2]
        terms = parents.copy()
        if self.model != "linear":
            for k, shape in enumerate(rng.integers(len(SHAPES), size=parents.shape[2:])):
                terms[:, :, k] = SHAPES[shape](parents[:, :, k].clip(-REACH, REACH))
        gaussian = self.model == "linear" or rng.random() < 0.5
        column = rng.normal(size=size) if gaussian else rng.uniform(-(3**0.5), 3**0.5, size)
        for context, equation in enumerate(equations):
            signal, noise = terms[context] @ equation.weights, equation.noise * column[context]
            if self.model == "multiplicative" and any(equation.weights):
                column[context] = signal * (1 + noise / 12**0.5)  # as spread as U(1, 3) / 2
            else:
                column[context] = equation.offset + signal + noise
        return column
