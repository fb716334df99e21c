"""The report as a reader meets it, in headless Chromium."""

import shutil
from itertools import combinations

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report offline. The test fails if it asks for another file or logs an error."""
    path, requests, errors = tmp_path / "report.html", set(), []

    def open_report(result, address="", **options):
        result.report(path)
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: requests.add(request.url.split("#")[0]))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert (requests, errors) == ({path.as_uri()}, [])


def shown(page):
    return page.locator("article:visible h3").all_inner_texts()


def test_a_variable_is_chosen_from_the_graph_the_map_the_list_or_the_address(visit, result):
    page = visit(result)
    assert shown(page) == ["Y"]
    page.click('#graph a[href="#v2"]')
    assert shown(page) == ["Z"]
    playwright.expect(page.locator("#v2")).to_be_in_viewport()
    page.click('#groups a[href="#v0"] text')
    assert shown(page) == ["X"]
    page.select_option("#chooser", label="Y (changed)")
    assert shown(page) == ["Y"]
    assert shown(visit(result, "#v2")) == ["Z"]


def test_pointing_at_a_variable_traces_its_edges(visit, result):
    page = visit(result)
    page.hover('#graph a[href="#v0"]')
    assert page.locator("#graph .traced > title").all_text_contents()[1:] == ["X", "Y"]
    playwright.expect(page.locator('#graph a[href="#v2"]')).not_to_have_css("opacity", "1")


def test_without_scripts_every_variable_is_shown(visit, result):
    assert shown(visit(result, java_script_enabled=False)) == ["X", "Y", "Z"]


def test_odd_names_stay_text_and_fit_a_phone(visit, odd):
    page = visit(odd, viewport={"width": 380, "height": 700})
    assert page.locator("article h3").all_text_contents() == odd.variables
    assert page.locator("script").count() == 1
    assert page.locator("img, i, td b").count() == 0
    assert page.title().startswith("Causes and changes")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_hundred_variables_stay_apart_and_their_tables_sort_and_filter(visit, large):
    page = visit(large)
    boxes = page.eval_on_selector_all(
        "#graph a rect", "all => all.map(box => box.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 100
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across < 0 or min(a["bottom"], b["bottom"]) < max(a["top"], b["top"])

    page.click("table.changes th:has-text('Size')")
    cells = page.locator("table.changes td:nth-child(4)").all_inner_texts()
    sizes = [float(cell.replace("−", "-").replace(",", "")) for cell in cells]
    assert sizes == pytest.approx(sorted(large.changes["size"], reverse=True), rel=0.01)

    page.fill("[data-filters=edges]", "x42")
    assert page.locator("table.edges tbody tr:visible").count() == large.graph.degree["X42"] > 0
