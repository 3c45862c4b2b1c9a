"""Whatever a user calls things, the names stay text in every file that a study makes."""

import csv
import html
from xml.etree import ElementTree

import pytest

import heatbench
from heatbench.tables.reader import read_table

CHICAGO = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
KINDS = ("study", "climate", "program", "envelope", "building", "scenario")
ODD = {kind: f"=1+1 a,b;!c <script>{kind}</script> /../../x $\\q$ [/red] 芝" for kind in KINDS}
PLAIN = {kind: kind for kind in KINDS}


def study(names):
    return {
        "name": names["study"],
        "climates": {names["climate"]: CHICAGO},
        "programs": {names["program"]: {"based_on": "residential"}},
        "envelopes": {names["envelope"]: {"based_on": "severe-cold-2015"}},
        "factors": {
            "function": [names["program"], "residential"],
            "envelope": [names["envelope"], "cold-2015"],
            "floor_area_m2": [100, 130, 160],
        },
        "traces": {"days": 1, "buildings": {names["building"]: {"function": names["program"]}}},
        "stress": {
            "seeds": 1,
            "history_days": 7,
            "models": "persistence",
            "scenarios": {"kind": "outage", "duration": "1d", "name": names["scenario"]},
        },
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names") / "a" / "b" / "results"
    assert not heatbench.run(study(ODD), folder, jobs=1).skipped
    return folder


def test_no_name_reaches_the_idf(tmp_path):
    first_case = (
        heatbench.export(study(names), heatbench.plan(study(names), traces=False)["case_id"][0], tmp_path)
        for names in (ODD, PLAIN)
    )
    odd, plain = (idf.read_bytes() for idf, *_ in first_case)
    assert odd == plain


def test_every_file_stays_in_its_folder(folder):
    assert all(folder in file.parents for file in folder.parents[2].rglob("*") if file.is_file())
    listed = {folder / file for file in read_table(folder / "traces.csv")["file"]}
    assert listed == set((folder / "traces").iterdir())
    assert not any(set(path.name) & set('<>:"\\|?*,;!=$ ') for path in folder.rglob("*"))


def test_no_cell_is_a_formula(folder):
    named = []
    for path in folder.rglob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            named += [cell for row in csv.reader(file) for cell in row if "=1+1" in cell]
    assert named
    assert not [cell for cell in named if cell.startswith("=")]


@pytest.mark.parametrize(
    ("table", "column", "kind"),
    [
        ("corpus.csv", "climate", "climate"),
        ("corpus.csv", "function", "program"),
        ("corpus.csv", "envelope", "envelope"),
        ("traces.csv", "building", "building"),
        ("stress.csv", "scenario", "scenario"),
    ],
)
def test_a_name_comes_back_from_its_table(folder, table, column, kind):
    assert ODD[kind] in set(read_table(folder / table)[column])


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_shows_a_name_and_does_not_run_it(folder, kind):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert f"<script>{kind}" not in page
    assert f"<script>{kind}" in html.unescape(page) or kind == "building"  # a lone building is not named


def test_no_figure_holds_a_script(folder):
    tags = {element.tag for path in folder.glob("figures/*.svg") for element in ElementTree.parse(path).iter()}
    assert {tag.rpartition("}")[2] for tag in tags} & {"text", "script"} == {"text"}
