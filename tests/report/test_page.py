import html
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from chain import EDGES, block, chain, stack

import causalshift as cs
from causalshift.report.page import graph_svg, render

SVG = "{http://www.w3.org/2000/svg}"


def section(page, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def pictures(page):
    return [ElementTree.fromstring(each) for each in re.findall("<svg.*?</svg>", page, re.S)]


def test_the_findings_come_first_in_plain_words(result):
    page = render(result)
    assert re.search('<section id="(.*?)"', page)[1] == "findings"
    findings = section(page, "findings")
    assert "The mechanism changed for 1 of 3 variables: Y." in findings
    assert "Y responds differently to its causes in context c." in findings
    assert "no change of its own: Z." in findings
    assert "Y raises Z." in findings


def test_changes_are_stated_against_the_reference_that_was_asked_for():
    page = render(cs.explain(chain(), list(EDGES), "context", reference="c"))
    assert "in contexts a and b." in section(page, "findings")
    assert "The graph was given" in section(page, "findings")
    assert "The reference: c." in section(page, "variables")


def test_a_shift_is_told_with_its_size_and_its_way():
    rng = np.random.default_rng(0)
    data = stack({"a": block(rng, 900), "b": block(rng, 600)})
    data.loc[data["context"] == "b", "Z"] -= 2
    findings = section(render(cs.explain(data, list(EDGES), "context")), "findings")
    size = re.search(r"Z is ([\d.]+) lower than its causes explain in context b", findings)[1]
    assert float(size) == pytest.approx(2, abs=0.1)


def test_the_graph_marks_changed_variables_and_undecided_edges(result):
    decided = ElementTree.fromstring(graph_svg(result))
    assert {"X", "Δ Y", "Z"} <= {text.text for text in decided.iter(f"{SVG}text")}
    assert "dasharray" not in graph_svg(result)
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    undecided = graph_svg(cs.discover({"x": x, "y": x + noise}))
    assert "dasharray" in undecided
    assert 'Z"' not in undecided  # no arrowhead


def test_odd_names_stay_text_in_well_formed_pictures(odd):
    tips = {tip.text for each in pictures(render(odd)) for tip in each.iter(f"{SVG}title")}
    assert tips >= {*odd.variables, *odd.contexts}


def test_names_of_any_type_and_control_characters_are_shown():
    data = chain().rename(columns={"X": 1, "Y": "a\x00\nb", "Z": ("t", 2)})
    data["context"] = data["context"].map({"a": 0.5, "b": 2, "c": 3})
    result = cs.discover(data, "context")
    tips = {tip.text for each in pictures(render(result)) for tip in each.iter(f"{SVG}title")}
    assert tips >= {"1", r"a\x00\nb", "t/2", "0.5"}


def test_a_loaded_result_has_its_curves_and_no_rows(result, tmp_path):
    result.save(tmp_path / "result.json")
    fresh, loaded = render(result), render(cs.load(tmp_path / "result.json"))
    assert "h0M" in fresh
    assert "h0M" not in loaded
    assert len(pictures(loaded)) == len(pictures(fresh))
    for name in ("findings", "evidence", "settings"):
        assert section(loaded, name) == section(fresh, name)


@pytest.mark.parametrize(
    "keywords",
    [
        {"method": "mss", "seed": 3},
        {"method": cs.LINC(search="ges"), "bootstrap": 2, "reference": "c"},
        {"knowledge": cs.Knowledge(required=[("X", "Z")], targets={"c": ["Y"]})},
    ],
    ids=["named", "configured", "knowledge"],
)
def test_the_call_on_the_page_repeats_the_run(keywords):
    names = {"data": chain(sizes=(80, 80, 80))}
    result = cs.orient(names["data"], [*EDGES, ("Y", "X"), ("X", "Z")], "context", **keywords)
    exec(html.unescape(re.search("<pre>(.*?)</pre>", render(result), re.S)[1]), names)
    assert names["result"].to_json() == result.to_json()


def test_one_context_no_edge_and_a_column_set_aside():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    page = render(cs.discover({"x": x, "y": y, "flat": 0 * x}))
    assert "There is one context" in section(page, "findings")
    assert "The graph has no edges." in section(page, "findings")
    assert "flat It was set aside" in section(page, "variables")
    assert "flat" in section(page, "notes")


@pytest.mark.parametrize("awkward", ["constant in c", "outlier", "units", "binary"])
def test_awkward_values_give_finite_pictures(awkward):
    data = chain()
    if awkward == "constant in c":
        data.loc[data["context"] == "c", ["X", "Y"]] = 1.0
    elif awkward == "outlier":
        data.loc[0, "Y"] = 1e12
    elif awkward == "units":
        data = data.assign(X=data["X"] + 1e9, Z=data["Z"] * 1e-12)
    else:
        data["X"] = data["X"] > 2
    for picture in pictures(render(cs.explain(data, list(EDGES), "context"))):
        assert not re.search(r"\b(nan|inf)", ElementTree.tostring(picture, "unicode"))


def test_a_hundred_variables_fit_in_five_megabytes(large):
    assert len(render(large).encode()) < 5e6
