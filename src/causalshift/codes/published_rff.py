"""Eq. 6 with random Fourier features (LINC's Appendix B.4; Rahimi and Recht 2007)."""

from functools import cache

import numpy as np

from causalshift.arrays import Floats
from causalshift.codes.published import Grams, KernelCode
from causalshift.data.table import Table
from causalshift.errors import InputError

BLOCK = 8192  # rows whose features are held at once


class RandomFeatures(KernelCode):
    """z(x) = [cos ωᵀx, sin ωᵀx] / √R for R Gaussian frequencies; the norm of f = zᵀw is wᵀw.

    Each context's rows are reduced to one Gram matrix, so pooling a group is a sum.
    """

    step = 1.0

    def __init__(self, table: Table, seed: int = 0, features: int = 64) -> None:
        if features < 2 or features % 2:
            raise InputError(f"features come in pairs: give an even number, not {features}.")
        super().__init__(table)
        shape = (self.columns.shape[1], features // 2)
        self.frequencies = np.random.default_rng(seed).normal(size=shape)

    def grams(self, child: int, inputs: list[int]) -> Grams:
        frequencies = self.frequencies[inputs]
        values, rest = self.columns[:, inputs], np.c_[self.offsets, self.columns[:, child]]

        def gram(rows: slice, length: float) -> Floats:
            if not inputs:
                design = np.c_[np.ones(len(rest[rows])), rest[rows]]
                return design.T @ design
            # Single precision is several times faster, and errs far less than the random draw.
            angles = (values[rows] @ (frequencies / length)).astype(np.float32)
            pairs = frequencies.shape[1]
            design = np.hstack([np.cos(angles), np.sin(angles), rest[rows]])
            scale = np.r_[np.full(2 * pairs, pairs**-0.5), np.ones(rest.shape[1])]
            return design.T @ design * np.outer(scale, scale)

        @cache
        def of_context(context: int, length: float) -> Floats:
            start, stop = self.table.bounds[context : context + 2]
            blocks = (slice(at, min(at + BLOCK, stop)) for at in range(start, stop, BLOCK))
            return np.add.reduce([gram(rows, length) for rows in blocks])

        return lambda group, length: np.add.reduce([of_context(each, length) for each in group])
