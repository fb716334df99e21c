"""Which parameters of a linear mechanism differ between contexts (Ghassami et al. 2018)."""

import numpy as np
from scipy.special import fdtrc, stdtr

from causalshift.arrays import Floats, Parents
from causalshift.data.table import Table
from causalshift.independence.columns import standardised

_FLOOR = 1e-10  # a variance this small, against the typical one, is that of a constant


class Coefficients:
    """Least squares in each context, from its means and cross-products alone."""

    def __init__(self, table: Table) -> None:
        columns = standardised(np.hstack([table.values, table.covariates]))
        blocks = [columns[table.rows(c)] for c in range(len(table.contexts))]
        means = np.array([block.mean(axis=0) for block in blocks])
        centred = [block - mean for block, mean in zip(blocks, means, strict=True)]
        products = np.array([block.T @ block for block in centred])
        unit = np.sqrt(products.sum(axis=0).diagonal() / len(columns) + _FLOOR**2)
        self.means, self.products = means / unit, products / np.outer(unit, unit)
        self.sizes = table.sizes
        self.covariates = list(range(len(table.variables), columns.shape[1]))

    def shifts(self, child: int, parents: Parents) -> Floats:
        """Aspects: each parent's slope, the intercept, the noise variance."""
        inputs = [*parents, *self.covariates]
        gram = self.products[:, inputs][:, :, inputs]
        cross, at = self.products[:, inputs, child, None], self.means[:, inputs, None]
        # The ridge gives the slope of a parent that is constant in a context a vast error there.
        ridge = _FLOOR * self.sizes[:, None, None] * np.eye(len(inputs))
        inverse = np.linalg.inv(gram + ridge)
        slopes = inverse @ cross
        freedom = self.sizes - 1 - (gram * inverse).sum(axis=(1, 2)).round()
        freedom = np.where(freedom > 0, freedom, np.nan)
        squares = self.products[:, child, child] - (slopes * (cross + ridge @ slopes)).sum((1, 2))
        noise = np.maximum(squares / freedom, _FLOOR)

        intercept = self.means[:, child] - (slopes * at).sum(axis=(1, 2))
        leverage = 1 / self.sizes + (inverse @ at * at).sum(axis=(1, 2))
        own = slice(len(parents))
        estimates = np.vstack([slopes[:, own, 0].T, intercept])
        errors = np.vstack([inverse.diagonal(axis1=1, axis2=2)[:, own].T, leverage]) * noise
        return np.concatenate([_welch(estimates, errors, freedom), _variance_ratio(noise, freedom)])


def _welch(estimates: Floats, errors: Floats, freedom: Floats) -> Floats:
    """Estimates and their squared errors are [aspect, context]."""

    def summed(values: Floats) -> Floats:
        return values[:, :, None] + values[:, None]

    gap, error = np.abs(estimates[:, :, None] - estimates[:, None]), summed(errors)
    return 2 * stdtr(error**2 / summed(errors**2 / freedom), -gap / np.sqrt(error))


def _variance_ratio(noise: Floats, freedom: Floats) -> Floats:
    larger = fdtrc(freedom[:, None], freedom, noise[:, None] / noise)
    return np.minimum(2 * np.minimum(larger, larger.T), 1)[None]
