"""A demo in a real JupyterLab, and its agreement with the site."""

import pytest
from playwright.sync_api import expect

from tests.book.sample import DEMO, FAILING_DEMO, SETUP, write_notebook
from tests.site.inspection import drag_handle, open_page
from tests.site.jupyterlab import jupyterlab, run_notebook

DRAWN = "plots => plots.slice(0, 2).map(plot => plot.data.map(t => [t.x, t.y, t.meta]))"
PATIENCE = {"timeout": 60_000}


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_notebook(folder / "sample.ipynb", SETUP, DEMO, FAILING_DEMO)
    with jupyterlab(folder) as address:
        yield run_notebook(browser, address("sample.ipynb"))


@pytest.fixture
def lab(notebook):
    notebook.get_by_role("button", name="Reset").first.click()
    expect(readout(notebook)).to_have_text("<u>2</u> 1.00 sin 0 [0.0, 0.0]", **PATIENCE)
    return notebook


def readout(page):
    return page.locator(".mlcore-readout").first


def slider(page, label):
    return page.locator(".widget-slider", has_text=label).get_by_role("slider")


def test_site_and_notebook_draw_the_same_values(lab, context, sample_url):
    site, _ = open_page(context, sample_url)
    site.get_by_label("Waves").press("ArrowRight")
    slider(lab, "Waves").press("ArrowRight")
    for page in (site, lab):
        page.locator(".mlcore-demo select, .widget-dropdown select").select_option(index=1)
        drag_handle(page, across=200, up=200)
        expect(readout(page)).to_have_text("<u>3</u> 1.00 cos 0 [1.0, 1.0]", **PATIENCE)
    drawn = [page.locator(".mlcore-plot").evaluate_all(DRAWN) for page in (site, lab)]
    assert drawn[0] == drawn[1]
    assert len(drawn[0][0][0][1]) == 50


def test_play_runs_to_the_last_step(lab):
    lab.locator(".widget-play button").first.click()
    expect(readout(lab)).to_contain_text("sin 3", **PATIENCE)


def test_an_error_is_shown_and_then_clears(lab):
    shown = lab.locator(".mlcore-readout").last
    slider(lab, "Divisor").press("ArrowRight")
    expect(shown).to_contain_text("ZeroDivisionError", **PATIENCE)
    slider(lab, "Divisor").press("ArrowLeft")
    expect(shown).to_have_text("fine", **PATIENCE)
