import importlib
import sys
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


def test_filling_a_page_replaces_only_its_place(load, tmp_path, monkeypatch):
    pages = load("kit.pages")
    monkeypatch.setattr(pages, "DOCS", tmp_path)
    (tmp_path / "page.md").write_text("a\n<!-- begin x -->\nold\n<!-- end x -->\nb\n")
    for text in ("first", r"\1 second"):
        pages.Page("page.md", quick=False).fill("x", text)
    expected = "a\n<!-- begin x -->\n\n\\1 second\n\n<!-- end x -->\nb\n"
    assert (tmp_path / "page.md").read_text() == expected


def test_an_undirected_edge_counts_a_half_each_way(load):
    f1, true = load("compare").directed_f1, [("a", "b")]
    assert [f1(found, true) for found in (["ab"], ["ab", "ba"], ["ba"], [])] == [1, 0.5, 0, 0]


def test_a_time_out_skips_its_kind_until_the_limit_is_raised(load, tmp_path):
    compare = load("compare")
    sets = compare._simulated({"kind": {"variables": 4, "rows": 400}}, 2, tmp_path)["kind"]
    assert compare._run(sys.executable, compare.Outcomes("causalshift", tmp_path), sets, 1e-4)
    kept = compare.Outcomes("causalshift", tmp_path)
    assert kept.cell(sets, len) == "over 0.0001 s on set 1"
    assert kept.waiting(sets, 1e-4) == [] and kept.waiting(sets, 100) == sets

    assert compare._run(sys.executable, kept, sets, 100)
    assert kept.cell(sets, len) == 2 and kept.waiting(sets, 100) == []


def test_violations_are_real(load):
    assumptions = load("assumptions")

    def draw(**broken):
        return assumptions.draw(assumptions.Violation(**broken), 0, 2000)

    (plain, edges, _), (hidden, _, _) = draw(), draw(hidden=1)
    assert not any(edge[::-1] in edges for edge in edges)
    for loop in (draw(feedback=True)[1], draw(turned=True)[1]):
        assert sum(edge[::-1] in loop for edge in loop) == 2
    assert (~np.isclose(plain, hidden).all(axis=0)).sum() >= 2
    assert abs(plain[0][:2000].autocorr()) < 0.1 < 0.9 < draw(memory=0.95)[0][0][:2000].autocorr()


def test_the_profile_finds_every_part_within_the_whole(load):
    spent = load("kit.shares").profile({"variables": 3, "density": 1.0, "rows": 40})
    assert max(spent, key=spent.get) == "all"


@pytest.mark.parametrize("command", ["ablation", "agreement", "assumptions", "scaling"])
def test_a_command_finds_all_that_it_imports(load, command):
    assert callable(load(command).main)
