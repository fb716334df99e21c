"""Which further parents are worth a full fit: those on which the residuals still depend."""

import numpy as np

from causalshift.arrays import Bools, Family, Parents
from causalshift.codes.fast.basis import POWERS
from causalshift.codes.fast.code import FastCode

WAVES = 6
MOST = 3
WORTH = 24.0  # of a statistic that is about χ² with 2 * WAVES degrees of freedom by chance


class Screen:
    def __init__(self, code: FastCode, allowed: Bools) -> None:
        self.code, self.allowed = code, allowed
        columns = code.columns
        waves = columns.inputs[: columns.variables, POWERS : POWERS + WAVES].astype(np.float32)
        waves -= waves.mean(axis=2, keepdims=True)
        waves /= np.linalg.norm(waves, axis=2, keepdims=True) + 1e-6
        self.waves = waves.reshape(-1, waves.shape[2])

    def __call__(self, family: Family) -> list[Parents]:
        child, parents = family
        columns = self.code.columns
        residuals = np.clip(self.code.fit(child, parents).residuals, -3, 3)
        signals = np.zeros((2, columns.bounds[-1]), np.float32)
        varying = np.repeat(~columns.held[child], columns.sizes)
        for signal, values in zip(signals, (residuals, np.abs(residuals)), strict=True):
            signal[varying] = (values - values.mean()) / (values.std() + 1e-9)
        worth = ((self.waves @ signals.T) ** 2).reshape(columns.variables, -1).sum(axis=1)
        worth[~self.allowed[:, child]], worth[list(parents)] = 0, 0
        best = [j for j in np.argsort(-worth)[:MOST].tolist() if worth[j] > WORTH]
        return [(j,) for j in best] + ([tuple(best[:2])] if len(best) > 1 else [])
