"""The validated table that every method works on."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from causalshift.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Table:
    """Finite values in the user's units, in an order that does not depend on the order given.

    Variables and contexts are known by their position here. Rows lie context by context, and
    are shuffled within one, so the first rows of a context are a fair sample of it.
    """

    values: Floats  # (rows, variables); no column is constant
    bounds: Ints  # context c holds rows bounds[c]:bounds[c + 1]
    covariates: Floats  # (rows, k) to adjust for; a category is 0/1 columns, one level left out
    variables: tuple[Hashable, ...]
    contexts: tuple[Hashable, ...]
    given_variables: tuple[Hashable, ...]  # in the user's order, with the nodes set aside
    given_contexts: tuple[Hashable, ...]  # in the user's order
    notes: tuple[str, ...] = ()

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def context_of_row(self) -> Ints:
        return np.repeat(np.arange(len(self.contexts)), self.sizes)

    def rows(self, context: int) -> slice:
        return slice(self.bounds[context], self.bounds[context + 1])

    def resample(self, rng: np.random.Generator) -> "Table":
        """A bootstrap sample: each context's rows, drawn with replacement.

        A column that the draw would leave constant gets back one row in which it differs.
        """
        context = self.context_of_row
        rows = rng.integers(self.bounds[context], self.bounds[context + 1])
        while len(flat := np.flatnonzero((self.values[rows] == self.values[rows[0]]).all(axis=0))):
            column = self.values[:, flat[0]]
            # A row put back in its own place is never displaced, so this ends.
            row = rng.choice(np.flatnonzero(column != column[rows[0]]))
            rows[row] = row
        return replace(self, values=self.values[rows], covariates=self.covariates[rows])
