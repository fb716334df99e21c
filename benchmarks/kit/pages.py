"""Tables and plots, and how they get into the docs."""

import argparse
import io
import os
import platform
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from causalshift.runtime.files import write_whole

ROOT = Path(__file__).resolve().parents[2]
DOCS, RUNS = ROOT / "docs", ROOT / "benchmarks/runs"


def command_line(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="tiny problems; leaves docs/ alone")
    return parser


class Page:
    """A docs page, with places marked `<!-- begin NAME -->` and `<!-- end NAME -->`."""

    def __init__(self, name: str, quick: bool) -> None:
        self.path = DOCS / name
        if quick:
            (RUNS / "quick").mkdir(parents=True, exist_ok=True)
            self.path = Path(shutil.copy(self.path, RUNS / "quick"))

    def fill(self, place: str, *paragraphs: str) -> None:
        begin, end = f"<!-- begin {place} -->", f"<!-- end {place} -->"
        before, _, after = re.split(f"{begin}|{end}", self.path.read_text(encoding="utf-8"))
        write_whole(self.path, "\n\n".join([before + begin, *paragraphs, end + after]))
        print(f"Wrote {place} in {self.path}", flush=True)

    def image(self, name: str, description: str, canvas: Figure) -> str:
        """Save a plot beside the page, and give the line that shows it."""
        (self.path.parent / "images").mkdir(exist_ok=True)
        write_whole(self.path.parent / f"images/{name}.png", png(canvas))
        return f"![{description}](images/{name}.png)"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def png(canvas: Figure) -> bytes:
    """With few colours, to keep the repository small."""
    full, small = io.BytesIO(), io.BytesIO()
    canvas.savefig(full, format="png", dpi=90)
    picture = Image.open(full).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    picture.save(small, "png", optimize=True)
    return small.getvalue()


def machine() -> str:
    return f"Measured on {platform.machine()} with {os.cpu_count()} cores."


def duration(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
