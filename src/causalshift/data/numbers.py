"""A column as numbers, when that is what it holds."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from causalshift.arrays import Floats
from causalshift.errors import InputError

# In a column of numbers these mean "no value". In a column of labels they are labels.
NO_VALUE = (
    *("", "NA", "N/A", "n/a", "na", "NaN", "nan", "<NA>", "None", "NULL", "null", "-", "–", "."),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!"),
)
_TRUTH = {"true": "1", "false": "0"}
_SPACES = "[ \u00a0\u202f\u2009'’]"


def as_numbers(column: pd.Series, name: Hashable) -> Floats | None:
    """The values, with NaN where there is none; None for text or dates. May be the user's array."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if column.cat.categories.dtype.kind not in "biuf":
            return None
        return column.astype(float).to_numpy()
    if column.dtype == np.float64:
        return column.to_numpy()
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    if column.dtype.kind in "mM":
        return None
    if pd.api.types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float"):
        return pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan)
    codes, texts = pd.factorize(column.astype("string"))
    numbers = _parse(pd.Series(texts), np.bincount(codes[codes >= 0]), name)
    return None if numbers is None else np.append(numbers, np.nan)[codes]


def _parse(texts: pd.Series, counts: np.ndarray, name: Hashable) -> Floats | None:
    """Distinct texts as numbers, in the one notation that fits them all."""
    texts = texts.str.strip().str.replace("−", "-")
    filled = ~texts.isin(NO_VALUE).to_numpy(bool)
    words = texts[filled].str.lower().replace(_TRUTH)
    point, comma = (words.str.fullmatch(_notation(*marks)).to_numpy(bool) for marks in (".,", ",."))
    if not (point.all() or comma.all()):
        if counts[filled][point | comma].sum() * 2 <= counts[filled].sum():
            return None
        odd = texts[filled][~max(point, comma, key=np.sum)].iloc[0]
        raise InputError(
            f"Column {name!r} holds numbers, but also {odd!r}. Correct that cell or empty it, "
            "or leave the column out with `exclude`."
        )
    with_comma = words[words.str.contains(",", regex=False)]
    if point.all() and comma.all() and len(with_comma):
        raise InputError(
            f"In column {name!r}, the comma of {with_comma.iloc[0]!r} may mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands separator."
        )
    decimal, thousands = (".", ",") if point.all() else (",", ".")
    bare = words.str.replace(f"{_SPACES}|{re.escape(thousands)}", "", regex=True)
    numbers = np.full(len(texts), np.nan)
    numbers[filled] = bare.str.replace(decimal, ".", regex=False).astype("float64[pyarrow]")
    return numbers


def _notation(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:[{thousands}]|{_SPACES})[0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return rf"(?:[+-]?(?:{digits}(?:e[+-]?[0-9]+)?|inf|infinity))"
