"""One variable's mechanism, fitted with each of its groups of contexts apart."""

from functools import cached_property

import numpy as np

from causalshift.arrays import Floats, Ints, Parents
from causalshift.codes.fast.code import FastCode
from causalshift.codes.fast.columns import Columns
from causalshift.codes.fast.design import STRIDE, Layout
from causalshift.mechanisms.mechanism import Branch, Function, Mechanism, Outcome


class GroupedFit:
    """Every group has its own offset and noise level; a function is shared where it can be.

    Groups are numbered from 0, and those that hold the variable at one value come last.
    """

    def __init__(self, columns: Columns, child: int, parents: Parents, labels: Ints) -> None:
        self.columns, self.child, self.parents = columns, child, parents
        groups = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
        free = [group for group in groups if not columns.held[child][group].all()]
        self.groups = free + [group for group in groups if group not in free]
        self.varying = len(free)
        self.order = [context for group in self.groups for context in group]
        self.rows = columns.rows(self.order)
        self.group_of = np.zeros(len(labels), np.int64)
        for number, group in enumerate(self.groups):
            self.group_of[group] = number
        self.bounds = np.cumsum([0, *(columns.sizes[group].sum() for group in self.groups)])
        apart = np.ones((columns.variables, len(labels)), bool)
        self.fit = FastCode(columns, apart).fit(child, parents, free)
        values, target = columns.values[child], self.fit.target
        limits = (values.min(), values.max()) if target.coarse else (-np.inf, np.inf)
        self.outcome = Outcome(target.scale, *map(float, limits))

    def span(self, group: int) -> slice:
        """Where a group lies in `rows`, and in the fit if it varies."""
        return slice(self.bounds[group], self.bounds[group + 1])

    @cached_property
    def spread_levels(self) -> Floats:
        first = self.bounds[: self.varying]
        return (
            self.fit.spread.intercepts + np.log(self.fit.sd[first]) - self.fit.spread.fitted[first]
        )

    def residuals(self) -> Floats:
        """Standardised, in the order of the table; zero where the variable is held."""
        residuals = np.zeros(len(self.rows), np.float32)
        residuals[self.rows[: len(self.fit.sd)]] = self.fit.residuals.clip(-3, 3)
        return residuals

    def mechanism(self) -> Mechanism:
        fit, means = self.fit, len(self.fit.mean.weights)
        used = [self._used(fit.for_mean.layout, weights) for weights in fit.mean.weights]
        used += [self._used(fit.for_spread.layout, weights[:-1]) for weights in fit.spread.weights]
        parts = [(fit.for_mean, fit.mean, k) for k in range(means)]
        parts += [(fit.for_spread, fit.spread, k) for k in range(len(fit.spread.weights))]
        functions = [
            Function(
                np.array([inputs.layout.first[kept], inputs.layout.second[kept]]),
                regression.weights[k, kept],
                regression.covariance[k][kept][:, kept],
            )
            for kept, (inputs, regression, k) in zip(used, parts, strict=True)
        ]
        return Mechanism(
            parents=self.parents,
            bases=tuple(self.columns.bases[parent] for parent in self.parents),
            outcome=self.outcome,
            zero=float(fit.target.zero),
            floor=float(fit.floor),
            functions=tuple(functions),
            branches=tuple(self._branch(group, used) for group in range(len(self.groups))),
            branch_of=tuple(self.group_of.tolist()),
        )

    def _used(self, layout: Layout, weights: Floats) -> Ints:
        """The terms of parents that have a weight. Those of covariates go into the levels."""
        return np.flatnonzero(
            (weights != 0) & (layout.first < len(self.parents) * STRIDE)[: len(weights)]
        )

    def _branch(self, group: int, used: list[Ints]) -> Branch:
        fit, span = self.fit, self.span(group)
        values = np.sort(self.columns.values[list(self.parents)][:, self.rows[span]])
        trim = values.shape[1] // 200
        inputs = values[:, [trim, values.shape[1] // 2, -1 - trim]].T
        if group >= self.varying:
            level = self.columns.values[self.child, self.rows[span]].mean()
            return Branch(-1, np.zeros(0), float(level), 0.0, -1, 0.0, 0.0, inputs)
        function, spread = int(fit.mean.functions[group]), int(fit.spread.functions[group])
        precision = fit.sd[span] ** -2.0
        share = precision / precision.sum()
        weights = fit.spread.weights[spread].copy()
        size_power = float(weights[-1]) if len(weights) else 0.0
        spread += len(fit.mean.weights)
        weights[used[spread]], weights[-1:] = 0, 0
        of_covariates = weights @ fit.for_spread.features[:, span].mean(axis=1)
        return Branch(
            function=function,
            anchor=fit.for_mean.features[used[function], span] @ share,
            level=float(fit.mean.fitted[span] @ share),
            level_variance=float(1 / precision.sum()),
            spread=spread,
            spread_level=float(self.spread_levels[group] + of_covariates),
            size_power=size_power,
            inputs=inputs,
        )
