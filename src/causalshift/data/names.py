"""Column names and context labels: matching them, ordering them, and keeping them plain."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from causalshift.errors import unknown


def plain(label: Any) -> Hashable:
    """The label with Python's scalars in place of NumPy's."""
    if isinstance(label, tuple):
        return tuple(plain(part) for part in label)
    if isinstance(label, np.datetime64):
        return pd.Timestamp(label)
    return label.item() if isinstance(label, np.generic) else label


def spelling(name: Hashable) -> str:
    """What is left of a name without its letter case and spare spaces."""
    return " ".join(str(name).split()).casefold()


def repeated(names: Iterable[Hashable]) -> list[Hashable]:
    return [name for name, count in Counter(names).items() if count > 1]


def spelt_twice(names: Iterable[Hashable]) -> set[Hashable]:
    """The spellings that several of the names share."""
    return set(repeated(map(spelling, names)))


def by_name(name: Hashable) -> tuple[str, str]:
    """A sort key for names of any mix of types."""
    return str(name), type(name).__name__


def as_list(names: Any) -> list[Any]:
    """None, one item or several, as a list."""
    if names is None:
        return []
    return list(names) if pd.api.types.is_list_like(names) else [names]


def find(name: Hashable, known: Iterable[Hashable], kind: str) -> Hashable:
    """The known name that is meant: the same one, or else the only one spelt alike."""
    names = list(known)
    if name in names and not isinstance(name, bool | np.bool_):  # True of a mask would be column 1
        return names[names.index(name)]
    alike = [each for each in names if spelling(each) == spelling(name)]
    if len(alike) != 1:
        raise unknown(kind, name, names)
    return alike[0]


def is_saved_index(name: Hashable) -> bool:
    """Is this what pandas, R or Arrow call a column that was saved without a header?"""
    return bool(re.fullmatch(r"(Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__)?", str(name)))
