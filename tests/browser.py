"""Opening a page in headless Chromium, and the checks that every page must pass."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

WIDTHS = {"desktop": 1280, "phone": 390}
CUT_OFF = """[...document.querySelectorAll("img, svg")].filter((figure) => {
    const box = figure.getBoundingClientRect();
    return box.width === 0 || box.left < 0 || box.right > innerWidth || figure.naturalWidth === 0;
}).length"""
FIRST_COLUMNS_LOST = """[...document.querySelectorAll("table")].filter((table) => {
    table.parentElement.scrollLeft = 10000;
    return table.rows[0].cells[0].getBoundingClientRect().left < table.parentElement.getBoundingClientRect().left - 1;
}).length"""
BROKEN_UNITS = """[...document.querySelectorAll(".unit")].filter(
    (unit) => new Set([...unit.getClientRects()].map((line) => line.bottom)).size > 1
).length"""


def pytest_addoption(parser):
    parser.addoption("--screenshots", metavar="FOLDER", help="save each checked page here, at both widths")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium.new_context(offline=True)


@pytest.fixture
def check_page(browser, tmp_path_factory, pytestconfig):
    """Check that a mailed page explains itself, fits both widths, and offers every figure and table."""

    def check(written, name):
        with opened(browser, written, tmp_path_factory.mktemp("mail")) as page:
            assert page.inner_text("#opening").endswith(".")
            assert page.locator("h2").first.inner_text() == "Findings"
            assert page.locator("figure:has(a[download])").count() == page.locator("figure").count() > 0
            for alt in page.evaluate("[...document.images].map(image => image.alt)"):
                assert re.search(r"from \S+.* to ", alt)
            for width in at_each_width(page):
                if folder := pytestconfig.getoption("screenshots"):
                    path = Path(pytestconfig.invocation_params.dir, folder, f"{name}-{width}.png")
                    page.screenshot(path=path, full_page=True)
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
                assert [page.evaluate(count) for count in (CUT_OFF, FIRST_COLUMNS_LOST, BROKEN_UNITS)] == [0, 0, 0]
            figure = downloaded(page, page.locator("a[download$='.svg']").first)
            assert ElementTree.parse(figure).getroot().tag.endswith("svg")

    return check


@contextmanager
def opened(browser, written, folder):
    """A copy of the page alone, unfolded. Using it must log nothing and ask for nothing."""
    alone = folder / "mailed.html"
    shutil.copy(written, alone)
    page = browser.new_page()
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda sent: requests.append(sent.url))
    page.goto(alone.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    yield page
    page.close()
    assert complaints == []
    assert set(requests) - {(folder / "other.html").as_uri()} == {alone.as_uri()}


def at_each_width(page):
    for width in WIDTHS.values():
        page.set_viewport_size({"width": width, "height": 800})
        yield width


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path()
