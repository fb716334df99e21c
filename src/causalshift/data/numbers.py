"""A column as numbers, when that is what it holds."""

import re
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from causalshift.arrays import Bools, Floats
from causalshift.errors import InputError

# In a column of numbers these mean "no value". In a column of labels they are labels.
NO_VALUE = (
    *("", "NA", "N/A", "n/a", "na", "NaN", "nan", "<NA>", "None", "NULL", "null", "-", "–", "."),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!"),
)
_SOME = 0.2  # with more than this share of numbers, a column is not text but has faults
_TRUTH = {"true": "1", "false": "0"}
_SPACES = " \u00a0\u202f\u2009'’"  # between thousands


def _notation(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return rf"[+−-]?(?:{digits}(?:[eE][+−-]?[0-9]+)?|[iI]nf(?:inity)?|INF)"


_THOUSANDS = {".": ",", ",": "."}  # by decimal mark
_NOTATIONS = {mark: re.compile(_notation(mark, other)) for mark, other in _THOUSANDS.items()}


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
    holds = pd.api.types.infer_dtype(column)
    if holds == "bytes":
        return None
    if holds in ("floating", "integer", "mixed-integer-float"):
        return pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan)
    codes, texts = pd.factorize(column.astype("string"))
    numbers = _parse(pd.Series(texts), np.bincount(codes[codes >= 0]), name)
    return None if numbers is None else np.append(numbers, np.nan)[codes]


def _parse(texts: pd.Series, counts: np.ndarray, name: Hashable) -> Floats | None:
    """Distinct texts as numbers, in the one notation that fits them all."""
    words = _words(texts)
    filled = words.notna().to_numpy()
    point, comma = _fits(words, "."), _fits(words, ",")
    if not (point.all() or comma.all()):
        if counts[filled & (point | comma)].sum() <= _SOME * counts[filled].sum():
            return None
        odd = texts[~max(point, comma, key=np.sum)].iloc[0]
        raise InputError(
            f"Column {name!r} holds numbers, but also {odd!r}. Correct that cell or empty it, "
            "or leave the column out with `exclude`."
        )
    with_comma = words[words.str.contains(",", regex=False, na=False)]
    if point.all() and comma.all() and len(with_comma):
        raise InputError(
            f"In column {name!r}, the comma of {with_comma.iloc[0]!r} may mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands separator."
        )
    return _convert(words, "." if point.all() else ",")


def in_notation(column: pd.Series, decimal: str) -> pd.Series:
    """The column with its text as numbers, if all of that is written with this decimal mark."""
    is_text = np.array([isinstance(cell, str) for cell in column.to_numpy()], bool)
    words = _words(column[is_text].astype("string"))
    if not _fits(words, decimal).all():
        return column
    cells = column.to_numpy(object, copy=True)
    cells[is_text] = _convert(words, decimal)
    return pd.Series(cells, index=column.index).infer_objects()


def _words(texts: pd.Series) -> pd.Series:
    words = texts.str.strip()
    return words.mask(words.isin(NO_VALUE)).str.lower().replace(_TRUTH)


def _fits(words: pd.Series, decimal: str) -> Bools:
    return words.str.fullmatch(f"(?:{_NOTATIONS[decimal].pattern})", na=True).to_numpy(bool)


def _convert(words: pd.Series, decimal: str) -> Floats:
    bare = words.str.replace(f"[{_THOUSANDS[decimal]}{_SPACES}]", "", regex=True)
    usual = bare.str.replace(decimal, ".", regex=False).str.replace("−", "-", regex=False)
    return usual.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)


def _marks(cell: str) -> list[str]:
    """The decimal marks under which the cell is a number."""
    return [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(cell)]


def is_number(cell: str) -> bool:
    return bool(_marks(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that some cells prove and none contradicts: "0,5" proves one, "1,234" does not."""
    proved = {marks[0] for marks in map(_marks, cells) if len(marks) == 1}
    return proved.pop() if len(proved) == 1 else None


def refuse_unclear_point(cells: Iterable[str]) -> None:
    """Where decimal commas are to be expected, "1.012" among "919" and "987" is ambiguous."""
    numbers = [cell for cell in cells if cell not in NO_VALUE]
    pointed = [cell for cell in numbers if "." in cell]
    if 0 < len(pointed) < len(numbers) and all(len(_marks(cell)) == 2 for cell in numbers):
        raise InputError(
            f"The point of {pointed[0]!r} may mark decimals or thousands. Save the table as "
            "plain numbers with commas between the columns."
        )
