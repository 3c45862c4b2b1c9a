"""The pages in headless Chromium. Those that the manual's examples write are checked in test_docs.py."""

import re

import pandas as pd
import pytest

import heatbench
from heatbench.model.surrogate.data.cases import PREDICTED_COLUMNS
from tests.browser import at_each_width, downloaded, opened

PAGES = [
    "study_report",
    "outside_report",
    "backtest_page",
    "explain_page",
    "studies_page",
    "comfort_page",
    "district_page",
    "portfolio_page",
]


def shown(page):
    numbers = re.fullmatch(r"(\S+) kWh.* interval (\S+) to (\S+)\)", page.inner_text("output"))
    return numbers.groups()


@pytest.mark.parametrize("kind", PAGES)
def test_a_mailed_page_fits_both_widths_and_offers_every_figure_and_table(check_page, kind, request):
    check_page(request.getfixturevalue(kind), kind)


def test_a_table_downloads_with_names_that_a_spreadsheet_will_not_run(browser, outside_report, tmp_path):
    with opened(browser, outside_report, tmp_path) as page:
        benchmarks = page.locator("figure", has_text="the median over each size class").first
        table = pd.read_csv(downloaded(page, benchmarks.locator("a[download]")))
        assert table["Climate"].tolist() == ["哈尔滨", "</script><img src=x>", "'=1+$1^$"]


def test_the_explorer_gives_the_number_of_predict_at_round_sizes_also_after_back(browser, study_report, tmp_path):
    (tmp_path / "other.html").write_text("<p>Another page")

    def check_against_predict():
        given = {name: page.input_value(f"[name={name}]") for name in ("climate", "function", "area", "wwr")}
        building = {"function": given["function"], "floor_area_m2": float(given["area"]), "wwr": float(given["wwr"])}
        both = pd.DataFrame({"climate": ["Harbin", "Shanghai"], **building})
        predicted = heatbench.predict(both, model=study_report.parent).set_index("climate")
        expected = predicted.loc[given["climate"].removesuffix(" (synthetic)"), list(PREDICTED_COLUMNS)]
        middle, low, high = shown(page)
        assert float(low) < float(middle) < float(high)
        last_digit = 10.0 ** -len(middle.partition(".")[2])
        assert [float(middle), float(low), float(high)] == pytest.approx(expected.tolist(), abs=0.6 * last_digit)
        side_by_side = page.locator("#explorer td:nth-child(2)").all_inner_texts()
        assert list(map(float, side_by_side)) == pytest.approx(predicted["heating_kwh_m2"].tolist(), abs=0.06)

    with opened(browser, study_report, tmp_path) as page:
        for _, (area, wwr) in zip(at_each_width(page), [("300", "0.3"), ("450", "0.35")], strict=True):
            page.select_option("[name=climate]", label="Shanghai (synthetic)")
            page.fill("[name=area]", area)
            page.fill("[name=wwr]", wwr)
            check_against_predict()
            assert page.get_attribute("[name=size]", "aria-valuetext") == f"{area} m²"
            assert set(page.locator("#explorer .name").all_text_contents()) == {"Harbin", "Shanghai"}
        page.goto((tmp_path / "other.html").as_uri())
        page.go_back()
        page.wait_for_timeout(200)  # a browser restores the controls after the page has loaded
        check_against_predict()


def test_the_explorer_marks_what_it_interpolates_and_refuses_what_was_never_run(browser, outside_report, tmp_path):
    with opened(browser, outside_report, tmp_path) as page:
        page.select_option("[name=climate]", label="</script><img src=x>")
        page.select_option("[name=function]", label="shop")
        page.fill("[name=wwr]", "0.7")
        page.focus("[name=size]")
        page.keyboard.press("End")
        assert float(shown(page)[0]) == pytest.approx(1.5 * 1.2 * (20 + 500 * 1.7 / 100_000**0.5), rel=0.01)

        page.fill("[name=area]", "173")
        page.fill("[name=wwr]", "0.68")
        about = re.match(r"about (\d+) kWh", page.inner_text("output"))
        assert float(about[1]) == pytest.approx(1.5 * 1.2 * (20 + 500 * 1.68 / 173**0.5), rel=0.02)

        page.fill("[name=area]", "50")
        assert page.inner_text("output").startswith("Type a floor area from 100 to 100,000")
        assert page.locator("#explorer td").count() == 0
