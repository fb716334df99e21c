"""The columns that are adjusted for."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from causalshift.arrays import Floats
from causalshift.data.columns import Columns
from causalshift.data.limits import check_size
from causalshift.data.names import by_name
from causalshift.data.numbers import as_numbers
from causalshift.errors import InputError

_MOST_LEVELS = 500


def nuisances(frame: pd.DataFrame, names: list[Hashable]) -> tuple[Columns, set[Hashable]]:
    """The columns to adjust for, and which of them are categories, given by their level's rank."""
    columns, categories = {}, set()
    for name in sorted(names, key=by_name):
        column = frame[name]
        if column.dtype.kind in "mM" or isinstance(column.dtype, pd.CategoricalDtype):
            values = None
        else:
            values = _numbers_if_all(column, name)
        if values is None:
            values = _levels(column, name)
            categories.add(name)
        columns[name] = values
    return columns, categories


def _numbers_if_all(column: pd.Series, name: Hashable) -> Floats | None:
    """Batches "1", "2" and "2b" are categories; a few odd cells among many numbers are a slip."""
    try:
        return as_numbers(column, name)
    except InputError:
        if column.nunique() * 2 > len(column):
            raise
        return None


def _levels(column: pd.Series, name: Hashable) -> Floats:
    codes, levels = pd.factorize(column.astype("string"), sort=True)
    if len(levels) > min(_MOST_LEVELS, len(column) // 2):
        raise InputError(
            f"Column {name!r} has {len(levels):,} categories in {len(column):,} rows, too many "
            "to adjust for. Merge some, or take it out of `adjust`."
        )
    return np.where(codes < 0, np.nan, codes)


def covariates(columns: Columns, categories: set[Hashable], rows: np.ndarray) -> Floats:
    """Numbers as they are, and a 0/1 column for each level of a category but the first."""
    blocks = [np.empty((len(rows), 0))]
    for name, column in columns.items():
        values = column[rows, None]
        if name in categories:
            levels = np.unique(values)[1:]
            check_size(len(rows), len(levels))
            blocks.append(values == levels)
        elif values.min() < values.max():
            blocks.append(values)
    return np.hstack(blocks)
