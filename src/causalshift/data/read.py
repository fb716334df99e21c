"""Files as frames."""

from pathlib import Path

import pandas as pd

from causalshift.data.containers import Request


def read_sheets(path: Path, request: Request) -> dict[str, pd.DataFrame]:
    if path.suffix in (".xls", ".xlsx"):
        sheets = pd.read_excel(path, sheet_name=None, engine="calamine")
        return {name: frame for name, frame in sheets.items() if frame.size}
    return {"": pd.read_csv(path)}
