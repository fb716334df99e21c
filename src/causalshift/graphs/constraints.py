"""Prior knowledge by position, as the searches use it."""

from dataclasses import dataclass

import numpy as np

from causalshift.arrays import Bools


@dataclass(frozen=True, eq=False)
class Constraints:
    allowed: Bools  # [cause, effect]; false on the diagonal
    required: Bools  # [cause, effect]; acyclic, and all allowed
    targets: Bools  # [variable, context]: the mechanism is known to be its own there

    @classmethod
    def none(cls, variables: int, contexts: int = 1) -> "Constraints":
        return cls(
            allowed=~np.eye(variables, dtype=bool),
            required=np.zeros((variables, variables), bool),
            targets=np.zeros((variables, contexts), bool),
        )
