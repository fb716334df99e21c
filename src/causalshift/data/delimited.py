"""Text files. CleverCSV finds the separator and Arrow reads the cells."""

import csv
import gzip
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from causalshift.data.layout import HEAD_ROWS, Row, column_names, header_row, tidy
from causalshift.data.limits import check_size
from causalshift.data.numbers import NO_VALUE, decimal_mark, refuse_unclear_point
from causalshift.data.request import Request
from causalshift.errors import InputError
from causalshift.runtime.separator import separator_of

_FEWEST_LINES = 10
_HEAD_LENGTH = 200_000  # characters


def read_delimited(path: Path, request: Request, notes: list[str]) -> pd.DataFrame:
    opener = gzip.open if _is_gzip(path) else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        lines = list(islice(file, _FEWEST_LINES))
        lines += file.readlines(_HEAD_LENGTH)[: HEAD_ROWS - _FEWEST_LINES]
    separator = separator_of(lines)
    reader = csv.reader(lines, delimiter=separator)
    head, ends = [], []
    for row in reader:
        head.append(row)
        ends.append(reader.line_num)
    at = header_row(head, request, notes)
    rows = [row for row in head[at + 1 :] if "".join(row).strip()]
    header = _as_wide_as(rows, head[at])
    names = column_names(header)
    if not rows and len(lines) < HEAD_ROWS:
        return pd.DataFrame(columns=names)

    # Half the estimate, so that a file within the limit is not refused for its first lines.
    fewest_rows = path.stat().st_size * len(lines) // len("".join(lines).encode()) // 2
    check_size(fewest_rows, sum(map(request.needs, names)))
    values = [
        [row[column].strip() for row in rows if column < len(row)]
        for column, name in enumerate(names)
        if not request.is_label(name)
    ]
    decimal = decimal_mark(cell for column in values for cell in column)
    if separator == ";" and not decimal:
        for column in values:
            refuse_unclear_point(column)
    body = _body(path, ends[at], separator, decimal, [request.is_label(name) for name in names])
    return tidy(body, header, request, decimal)


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _as_wide_as(rows: Sequence[Row], header: Row) -> Row:
    """The header, with a blank for a separator that ends each row or for R's row names."""
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return header
    if not any(row[-1].strip() for row in rows):
        return [*header, ""]
    return ["", *header] if len({row[0] for row in rows}) == len(rows) else header


def _body(
    path: Path, skip: int, separator: str, decimal: str | None, is_text: list[bool]
) -> pd.DataFrame:
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.input_stream(str(path), compression="gzip" if _is_gzip(path) else None),
            pyarrow.csv.ReadOptions(
                skip_rows=skip,
                column_names=[str(at) for at in range(len(is_text))],
                use_threads=False,  # or a bad row has no number
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(
                column_types={str(at): pa.string() for at, text in enumerate(is_text) if text},
                null_values=NO_VALUE,
                decimal_point=decimal or ".",
            ),
            memory_pool=pa.system_memory_pool(),  # Arrow's own holds on to far more
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        row = ragged[0]
        raise InputError(
            f"Row {row.number} has {row.actual_columns} cells where the header has "
            f"{row.expected_columns}: {row.text[:80]!r}. Correct or remove that row."
        ) from error
    if pa.binary() in table.schema.types:
        raise InputError("It is not UTF-8 text. Save it as 'CSV UTF-8'.")
    body = table.to_pandas(
        memory_pool=pa.system_memory_pool(),
        date_as_object=False,
        split_blocks=True,
        self_destruct=True,
    )
    _refuse_open_quote(body, separator)
    return body


def _refuse_open_quote(body: pd.DataFrame, separator: str) -> None:
    """A stray quotation mark takes the rows after it into one cell."""
    for _, column in body.items():
        if column.dtype.kind != "O":
            continue
        texts = column.astype("string")
        for cell in texts[texts.str.contains("[\r\n]", na=False)]:
            first, *rest = cell.splitlines()
            if any(line.count(separator) >= body.shape[1] - 1 for line in rest):
                raise InputError(
                    f"A quotation mark before {first[:80]!r} is not closed in its row. Remove it."
                )
