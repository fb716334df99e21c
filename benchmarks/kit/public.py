"""Data that others measured or simulated: a folder for each set, with data.csv and edges.csv."""

import argparse
import os
from pathlib import Path

import pandas as pd


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        default=os.getenv("CAUSALSHIFT_DATA"),
        help="the folder that holds the public data sets; CAUSALSHIFT_DATA by default",
    )


def rows_of(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "data.csv")


def edges_of(folder: Path) -> list[tuple[str, str]]:
    edges = pd.read_csv(folder / "edges.csv", dtype=str)
    return list(zip(edges["cause"], edges["effect"], strict=True))
