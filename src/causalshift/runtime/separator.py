"""What separates the cells of a text file, be it data or a graph."""

from collections.abc import Sequence

from causalshift.errors import InputError

SEPARATORS = (",", ";", "\t", "|", " ")
_SAMPLE_LINES = 40
_SAMPLE_LENGTH = 20_000  # characters; detection is slow on wide files


def separator_of(lines: list[str], among: Sequence[str] = SEPARATORS) -> str:
    from clevercsv import Detector

    filled = [line.rstrip("\r\n").replace("\0", "") for line in lines if line.strip()]
    longest = max(map(len, filled), default=1)
    count = min(_SAMPLE_LINES, max(3, _SAMPLE_LENGTH // longest))
    # The last lines are the likeliest to be the table's own, and not a title.
    sample = "\n".join(filled[: count // 2] + filled[count // 2 :][-(count - count // 2) :])
    dialect = Detector().detect(sample, delimiters=list(among))
    if dialect is None:
        raise InputError("Cannot tell what separates its columns. Save it with commas or tabs.")
    return dialect.delimiter or ","
