"""The one error that bad input raises."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and the remedy."""


def unknown(kind: str, name: Hashable, known: Iterable[Hashable]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest that is."""
    names = list(known)
    by_spelling = {str(each).casefold(): each for each in names}
    if nearest := get_close_matches(str(name).casefold(), by_spelling, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_spelling[nearest[0]]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {listed(names)}.")


def listed(names: Iterable[Hashable], most: int = 12) -> str:
    """Names for a message, cut short when they are many."""
    shown = [repr(name) for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
