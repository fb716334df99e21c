"""What LINC needs of a code."""

import math
from collections.abc import Callable
from typing import Protocol

from causalshift.arrays import Floats, Ints, Parents

BIT = math.log(2)  # in nats

GroupCost = Callable[[tuple[int, ...]], float]  # bits for these contexts under one mechanism


class GroupCode(Protocol):
    def groups(self, child: int, parents: Parents) -> GroupCost:
        """The cost of any group of contexts, for one child and its parents."""


class Length(float):
    """Bits for a child in all contexts, which remember the partition that attains them."""

    groups: Ints
    plain: float  # the bits of the code itself
    surcharge: float  # the rest: what is charged for its changes
    moves: Floats | None  # by context: how far its change moves the mean, in standard deviations

    @classmethod
    def of(
        cls, plain: float, groups: Ints, surcharge: float = 0.0, moves: Floats | None = None
    ) -> "Length":
        length = cls(plain + surcharge)
        length.groups, length.plain, length.surcharge = groups, plain, surcharge
        length.moves = moves
        return length
