import re
import runpy
from pathlib import Path

import pandas as pd
import pytest

import causalshift as cs

ROOT = Path(__file__).parents[2]
PAGES = [*sorted((ROOT / "docs" / "tutorials").glob("*.md")), ROOT / "docs" / "report.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_prints_what_it_says(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in re.findall(r"```(python|text)\n(.*?)```", page.read_text("utf-8"), re.S):
        if kind == "python":
            exec(block, names)
        else:
            assert capsys.readouterr().out == block
    assert list(tmp_path.glob("*.html"))


def test_the_example_table_is_what_its_script_makes():
    made = runpy.run_path(ROOT / "examples" / "greenhouse.py")["simulate"]()
    pd.testing.assert_frame_equal(pd.read_csv(ROOT / "examples" / "greenhouse.csv"), made)


def test_the_examples_story_is_found():
    result = cs.discover(ROOT / "examples" / "greenhouse.csv", context="bench")
    assert set(result.pdag.edges) == {
        ("sunlight", "temperature"),
        ("sunlight", "growth"),
        ("temperature", "moisture"),
        ("watering", "moisture"),
        ("moisture", "growth"),
        ("growth", "fruit"),
    }
    assert set(zip(result.changes["variable"], result.changes["context"], strict=True)) == {
        ("sunlight", "shaded"),
        ("temperature", "heated"),
        ("moisture", "mulched"),
    }
