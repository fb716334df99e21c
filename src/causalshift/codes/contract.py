"""What LINC needs of a code."""

from collections.abc import Callable
from typing import Protocol

from causalshift.arrays import Parents

GroupCost = Callable[[tuple[int, ...]], float]  # bits for these contexts under one mechanism


class GroupCode(Protocol):
    def groups(self, child: int, parents: Parents) -> GroupCost:
        """The cost of any group of contexts, for one child and its parents."""
