"""Everything that a Result holds, and that its file holds too."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from causalshift.arrays import Floats
from causalshift.result.parts import ChangeRow, EdgeRow, Fits, Partition


@dataclass(frozen=True, eq=False)
class Contents:
    variables: tuple[Hashable, ...]  # in the user's order
    contexts: tuple[Hashable, ...]  # in the user's order
    edges: tuple[EdgeRow, ...]
    partitions: tuple[Partition, ...]  # by variable
    changes: tuple[ChangeRow, ...]
    notes: tuple[str, ...]
    score: float
    unit: str
    settings: dict[str, Any]
    fits: Fits
    p_values: Floats | None  # [variable, context, context], in the order of `fits`
    resamples: int
    partition_support: tuple[float, ...] | None  # by variable
