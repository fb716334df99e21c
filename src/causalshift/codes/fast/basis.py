"""The features of one variable as an input: three powers, then waves of rising frequency."""

from typing import NamedTuple

import numpy as np

from causalshift.arrays import Floats
from causalshift.runtime.compiled import compiled

POWERS = 3
WAVES = 12
LEVELS = np.array([0.003, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.997])
MARGIN = 0.06  # of the waves' domain is left empty at each end, where a cosine must be flat


class Basis(NamedTuple):
    centre: float
    scale: float
    reach: float  # in scales; powers are clipped there, so one wild value cannot own them
    knots: Floats  # in scales from the centre
    widths: Floats

    @classmethod
    def of(cls, ascending: Floats) -> "Basis":
        """Knots where the values lie."""
        places = (LEVELS * (len(ascending) - 1)).round().astype(int)
        knots = np.unique(ascending[places])
        if len(knots) < 2:
            knots = ascending[[0, -1]] + [0, ascending[0] == ascending[-1]]
        centre = float(ascending[len(ascending) // 2])
        scale = float(ascending[places[-3]] - ascending[places[2]] or knots[-1] - knots[0]) / 2.5
        knots = (knots - centre) / scale
        return cls(centre, scale, 30 * float(np.abs(knots).max()), knots, np.gradient(knots))

    def standardised(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.scale, -1e40, 1e40)

    def features(self, values: Floats, out: Floats) -> None:
        """Fill `out`, of shape (POWERS + WAVES, rows)."""
        _features(self.standardised(values), self.reach, self.knots, self.widths, out)


@compiled
def _features(x: Floats, reach: float, knots: Floats, widths: Floats, out: Floats) -> None:
    """The waves are cos(kπu), where u is a smooth distribution function of x.

    They are the eigenfunctions of a stationary Gaussian process on u (Solin and Särkkä 2020).
    """
    level = out[POWERS]
    for i in range(len(x)):
        level[i] = 0.0
    for k in range(len(knots)):
        for i in range(len(x)):
            z = (x[i] - knots[k]) / widths[k]
            level[i] += z / np.sqrt(2 + z * z)
    for i in range(len(x)):
        z = min(max(x[i], -reach), reach)
        out[0, i], out[1, i], out[2, i] = z, z * z, z * z * z
        level[i] = np.sin(level[i] / len(knots) * np.pi * (0.5 - MARGIN))
        out[POWERS + 1, i] = 2 * level[i] ** 2 - 1
    for k in range(POWERS + 2, POWERS + WAVES):
        for i in range(len(x)):
            out[k, i] = 2 * level[i] * out[k - 1, i] - out[k - 2, i]
