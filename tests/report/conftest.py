import json
import tarfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

import heatbench
from heatbench import forecast
from heatbench.report.district import district_section
from heatbench.report.page import write_page
from heatbench.tables.reader import read_table

SEVERITY = {"哈尔滨": 3.0, "</script><img src=x>": 1.5, "=1+$1^$": 0.5}


@pytest.fixture(scope="session")
def outside_report(tmp_path_factory):
    """The report of someone else's table, whose heating follows a formula that the tests can check."""
    levels = product(SEVERITY, ("office", "shop"), np.geomspace(100, 100_000, 6), (0.1, 0.7))
    table = pd.DataFrame(levels, columns=["climate", "function", "floor_area_m2", "wwr"])
    shape = 20 + 500 * (1 + table["wwr"]) * table["floor_area_m2"] ** -0.5
    table["heating_kwh_m2"] = table["climate"].map(SEVERITY) * shape * np.where(table["function"] == "shop", 1.2, 1)
    folder = tmp_path_factory.mktemp("报告 folder")
    heatbench.fit(table, folder)
    return heatbench.write_report(str(folder))


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A small study with its fit, a room's log and its forecaster, which cost nothing to make."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parents[1] / "released" / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def study_report(released):
    return heatbench.write_report(released / "results")


@pytest.fixture(scope="session")
def explanation(released):
    return forecast.explain(released / "room.csv", released / "explain", model=released / "direct")


@pytest.fixture(scope="session")
def explain_page(released, explanation):
    return released / "explain" / "explain.html"


@pytest.fixture(scope="session")
def backtest_page(released):
    forecast.backtest(released / "room.csv", released / "backtest", models=["persistence", "yesterday"])
    return released / "backtest" / "report.html"


@pytest.fixture(scope="session")
def studies_page(released):
    forecast.studies(released / "room.csv", released / "studies", horizon="2h", effort="quick")
    return released / "studies" / "studies.html"


@pytest.fixture(scope="session")
def portfolio_page(released, chicago_epw):
    quarters = pd.period_range("2023Q1", periods=4, freq="Q")
    bills = pd.DataFrame({"start": quarters.start_time.date, "end": quarters.end_time.date})
    meters = {"Town hall": [42_000, 9_000, 1_500, 27_000], "Disused depot": [0, 0, 0, 0]}
    table = pd.concat(bills.assign(building=name, gas_kwh=gas_kwh) for name, gas_kwh in meters.items())
    heatbench.calibrate(table, released / "portfolio", climate=chicago_epw, floor_area_m2=500, storeys=1)
    return released / "portfolio" / "report.html"


@pytest.fixture(scope="session")
def comfort_page(released):
    forecast.comfort(released / "room.csv", released / "comfort")
    return released / "comfort" / "comfort.html"


@pytest.fixture(scope="session")
def district_page(released):
    outlines = [shapely.box(121.4 + 0.0004 * place, 31.2, 121.4002 + 0.0004 * place, 31.2002) for place in range(3)]
    features = [
        {"type": "Feature", "geometry": shapely.geometry.mapping(outline), "properties": {"storeys": 2}}
        for outline in outlines
    ]
    (released / "street.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    table = read_table(released / "street.geojson").assign(heating_kwh_m2=[50, 80, 30], floor_area_m2=800)
    return write_page(released / "district" / "street.html", "Street", [district_section(table)])
