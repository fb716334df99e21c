"""What the methods need of a test. A p-value is NaN where the rows cannot support the test."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Protocol, runtime_checkable

import numpy as np

from causalshift.arrays import Floats, Parents

Pair = tuple[int, int]  # ascending
RowTest = Callable[[Floats, Floats, Floats], float]  # p of x ⟂ y | z; each is (rows, columns)


class Invariance(Protocol):
    def shifts(self, child: int, parents: Parents) -> Floats:
        """[aspect, context, context]: p-values of "this mechanism is the same in both".

        A test of the whole mechanism has one aspect; a linear model has one for each parameter.
        """


@runtime_checkable
class Independence(Invariance, Protocol):
    def independence(self, given: Parents, pairs: Sequence[Pair]) -> list[float]:
        """p-values of a ⟂ b | given. The node after the last variable is the context."""


def each_pair(contexts: int, p_value: Callable[[int, int], float]) -> Floats:
    """The answer of `Invariance.shifts`, from one test for each pair of contexts."""
    p_values = np.ones((1, contexts, contexts))
    for a, b in combinations(range(contexts), 2):
        p_values[0, a, b] = p_values[0, b, a] = p_value(a, b)
    return p_values
