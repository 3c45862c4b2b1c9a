"""Constants that the manual's own words repeat are those of the code. The generated pages need no such check."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from heatbench.building.catalog import resolve_building
from heatbench.study.design import design_cases
from heatbench.study.file import load_study

DOCS = Path(__file__).parents[1] / "docs"
# For each page: a constant, and the words round it there.
REPEATED = {
    "benchmarking": {
        "model.rating.rate:MOST_BUILDINGS": "{} rows",
        "model.rating.measured_peers:FEWEST_BUILDINGS": "at least {} buildings",
    },
    "calibration": {
        "pipeline.calibration.portfolio:MOST_BUILDINGS": "{} buildings",
        "model.calibration.retrofit:MOST_BUDGETED_MEASURES": "{} measures",
    },
    "climates": {
        "weather.changes:LARGEST_CHANGE_K": "{} K either way",
        "weather.period:LONGEST_FILLED_GAP_DAYS": "up to {} days",
        "weather.stations.zips:LARGEST_FILE_MB": "{} MB",
    },
    "forecasting": {
        "model.forecast.periods:FEWEST_READINGS": "{} readings",
        "model.forecast.backtest:MOST_FORECASTS": "{} forecasts",
    },
    "input-files": {
        "tables.limits:MOST_BYTES": "{}",
        "tables.limits:MOST_CELLS": "{} cells",
        "tables.limits:MOST_COLUMNS": "{} columns",
        "tables.limits:MOST_EMPTY_CELLS": "{} empty cells",
    },
    "sensor-exports": {
        "model.forecast.series.grid:MOST_STEPS": "{} steps",
        "model.forecast.series.layouts:MOST_POINTS": "{} sensors",
        "model.forecast.series.layouts:MOST_ROOMS": "{} rooms",
    },
    "shapes-and-districts": {
        "building.footprints.survey:MOST_FOOTPRINTS": "{} footprints",
        "building.footprints.outlines:MOST_CORNERS": "{} corners",
        "building.footprints.neighbours:MOST_SHADING_WALLS": "at most {}",
    },
    "study-file": {"study.factors:MOST_CASES": "{} cases"},
    "surrogates": {
        "model.surrogate.data.dataset:FEWEST_RUNS": "{} to",
        "base.results.corpus:MOST_RUNS": "{} runs",
        "model.surrogate.heating_model:MOST_HOURLY_BUILDINGS": "{} buildings",
        "model.surrogate.models.gaussian_process:MOST_EXACT_RUNS": "{} runs",
    },
    "traces-and-stress": {"sim.traces.plan:MOST_TRACES": "up to {}"},
    "your-own-idf": {"templates.own.model:LARGEST_IDF_BYTES": "At most {}"},
}


def text_of(page):
    return (DOCS / f"{page}.md").read_text(encoding="utf-8")


def table_rows(page):
    return [line.strip("| ").split(" | ") for line in text_of(page).splitlines() if line.startswith("| ")]


def numbers_in(cell):
    return [float(number) for number in re.findall(r"\d+\.?\d*", cell.partition("(")[0])]


@pytest.mark.parametrize(("page", "constant"), [(page, constant) for page in REPEATED for constant in REPEATED[page]])
def test_a_stated_limit_is_the_codes(page, constant):
    value, text = resolve_name(f"heatbench.{constant}"), " ".join(text_of(page).split())
    spellings = [f"{value}", f"{value:,}", f"{value / 1e6:g} million", f"{value / 1e6:g} MB"]
    phrases = [re.escape(REPEATED[page][constant].format(spelling)) for spelling in spellings]
    assert re.search(rf"(?<![\d,.])({'|'.join(phrases)})(?![,.]?\d)", text), f"{page}.md should state {value:,}"


def test_the_table_of_programs_is_the_catalogs():
    buildings = [resolve_building({"function": name}).inputs() for name in ("office", "residential", "commercial")]
    rows = [row for row in table_rows("programs-and-envelopes") if row[0].split(",")[0].strip("`") in buildings[0]]
    programs = [row for row in rows if len(row) >= 4]
    assert len(programs) >= 8
    for names, *cells in programs:
        for building, cell in zip(buildings, cells, strict=False):
            expected = [building[name] for name in re.findall("`(.*?)`", names)]
            assert numbers_in(cell) == pytest.approx(expected, abs=0.006), names


@pytest.mark.parametrize("name", ["demo", "paper"])
def test_a_built_in_study_has_the_cases_that_are_stated(name):
    (stated,) = (row[1] for row in table_rows("study-file") if row[0] == f"`{name}`")
    assert numbers_in(stated)[0] == len(design_cases(load_study(name)))
