"""GeoJSON as surveys give it, from the file to the inputs and back."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Transformer
from shapely import affinity, box

import heatbench
from heatbench.base.errors import InputError
from heatbench.building.catalog import built_in_catalog
from heatbench.building.input_columns import FAULT, account_of, read_inputs
from heatbench.model.surrogate.data.buildings import resolve_table
from heatbench.physics.massing import storey_geometry
from heatbench.report.corpus import corpus_section
from heatbench.report.district import MAP_CHART, district_section
from heatbench.report.page import charts_in, write_page
from heatbench.study.building_list import read_building_list
from heatbench.tables.reader import read_table
from heatbench.tables.writer import write_table

TERRACE = [
    (box(0, 0, 10, 12), {"storeys": 3}),
    (box(10, 0, 20, 12), {"storeys": 1}),
    (box(0, -25, 20, -10), {"storeys": 6}),
]


def collection(features, longitude=120.6, latitude=31.3, crs=None):
    """Outlines in metres round a place, in degrees or in a named projection."""
    local = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +ellps=WGS84"
    convert = Transformer.from_crs(local, crs or "EPSG:4326", always_xy=True).transform

    def geometry(outline):
        if not isinstance(outline, shapely.Geometry):
            return outline
        return shapely.transform(outline, lambda corners: np.column_stack(convert(*corners.T))).__geo_interface__

    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    listed = [{"type": "Feature", "properties": cells, "geometry": geometry(outline)} for outline, cells in features]
    return {"type": "FeatureCollection", **named, "features": listed}


def inputs_of(content):
    table = read_table(content)
    return read_inputs(table, account_of(table))


def resolved(content, **fixed):
    return resolve_table(inputs_of(content).drop(columns=FAULT), {"storey_height_m": 3, **fixed}, built_in_catalog())


def ground_storeys(buildings):
    rows = np.arange(len(buildings))
    return storey_geometry(buildings, rows, 0 * rows, 0 * rows + 1)


def test_neighbours_in_one_file_touch_and_shade():
    buildings = resolved(collection(TERRACE))
    assert buildings["floor_area_m2"].tolist() == pytest.approx([360, 120, 1800], rel=1e-3)
    assert buildings["facade_m2"].tolist() == pytest.approx([44 * 9 - 36, 32 * 3, 70 * 18], rel=1e-3)
    sky = ground_storeys(buildings).sky_share
    assert sky[0, 0] < 0.6, "the block across the street hides the southern sky"
    assert sky[8, 1] < 0.9, "the taller neighbour shades the low roof"
    assert sky[0, 2] == pytest.approx(1)


@pytest.mark.parametrize("crs", ["urn:ogc:def:crs:EPSG::32651", "EPSG:3857", "EPSG:4549", "EPSG:4326"])
def test_a_named_projection_gives_the_same_buildings(crs):
    named, plain = resolved(collection(TERRACE, crs=crs)), resolved(collection(TERRACE))
    assert named["facade_m2"].tolist() == pytest.approx(plain["facade_m2"].tolist(), rel=1e-3)
    assert ground_storeys(named).azimuth_deg[1] == pytest.approx(90, abs=0.02)


@settings(max_examples=8)
@given(st.floats(-180, 180), st.floats(-70, 70), st.floats(0, 90))
def test_moving_a_district_or_turning_it_full_circle_changes_nothing(longitude, latitude, angle_deg):
    def district(turn_deg):
        return [(affinity.rotate(outline, turn_deg, (3, 4)), cells) for outline, cells in TERRACE]

    here = ground_storeys(resolved(collection(district(angle_deg + 0.3))))
    there = ground_storeys(resolved(collection(district(angle_deg + 360.3), longitude, latitude), orientation_deg=360))
    for name in ("floor_share", "facade_m_m2", "partition_m_m2", "sky_share"):
        assert getattr(there, name) == pytest.approx(getattr(here, name), abs=2e-3), name


@pytest.mark.parametrize(
    "drawn",
    [
        shapely.reverse(box(0, 0, 20, 10)),
        shapely.Polygon([(0, 0), (20, 0), (20, 0.003), (20, 0.003), (20, 10), (9, 10.001), (0, 10)]),
        shapely.Polygon([(0, 0), (20, 0), (20, 5), (35, 5.01), (20, 5.02), (20, 10), (0, 10)]),
        shapely.MultiPolygon([box(0, 0, 12, 10), box(11, 0, 20, 10), box(30, 0, 30.1, 9)]),
        shapely.MultiPolygon([box(0, 0, 10, 10), box(10.02, 0, 20, 10)]),
        box(0, 0, 20, 10) - box(5, 5, 5.3, 5.3),
        shapely.GeometryCollection([box(0, 0, 20, 10), shapely.Point(50, 50)]),
    ],
    ids=["clockwise", "near-duplicates", "spike", "overlap and sliver", "slit", "pinhole", "collection"],
)
def test_an_untidy_outline_is_the_tidy_one(drawn):
    outline = shapely.from_wkt(inputs_of(collection([(drawn, {"storeys": 1})]))["footprint_wkt"][0])
    assert outline.area == pytest.approx(200, rel=2e-3)
    assert outline.length == pytest.approx(60, rel=2e-3)
    assert len(outline.exterior.coords) == 5


def test_the_taller_of_two_keeps_their_overlap_and_a_repeated_one_is_not_its_own_neighbour():
    podium, tower = (box(0, 0, 40, 40), {"height": 7}), (box(10, 10, 30, 30), {"height": "35 m"})
    inputs = inputs_of(collection([podium, tower, tower, (box(10.1, 10, 30, 30), {"height": 35})]))
    assert inputs["storeys"].tolist() == [2, 10, 10, 10]
    assert inputs["floor_area_m2"].tolist() == pytest.approx([2400, 4000, 4000, 3980], rel=2e-3)
    facade_m2 = resolve_table(inputs.drop(columns=FAULT), {}, built_in_catalog())["facade_m2"]
    assert facade_m2[:3].tolist() == pytest.approx([160 * 7, 80 * 28, 80 * 28], rel=2e-3)


def test_what_cannot_be_mended_has_its_reason_and_the_rest_go_on():
    faulty = {
        "no geometry": (None, {"Floor": 2}),
        "can be read": ({"type": "Polygon", "coordinates": [[[1, 2]]]}, {"Floor": 2}),
        "not a polygon": (shapely.Point(0, 0), {"Floor": 2}),
        "sliver": (box(50, 0, 50.2, 30), {"Floor": 2}),
        "within": (box(2, 2, 5, 5), {"Floor": 1}),
        "not degrees": ({"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [9, 9], [0, 0]]]}, {"Floor": 2}),
        "'2;3' is not a number": (box(60, 0, 70, 10), {"Floor": "2;3"}),
        "0.3 m high": (box(80, 0, 90, 10), {"Floor": 10, "height": 3}),
    }
    bow_tie = shapely.Polygon([(100, 0), (120, 10), (120, 0), (100, 10)])
    inputs = inputs_of(collection([*faulty.values(), (box(0, 0, 10, 10), {"Floor": 2}), (bow_tie, {"Floor": 1})]))
    for words, fault in zip(faulty, inputs[FAULT], strict=False):
        assert words in fault
    assert inputs["floor_area_m2"].dropna().tolist() == pytest.approx([200, 100], rel=0.02)


def test_storeys_come_from_a_count_a_height_a_floor_area_or_the_study(tmp_path):
    def plots(*properties):
        return collection([(box(30 * at, 0, 30 * at + 10, 10), cells) for at, cells in enumerate(properties)])

    tagged = plots({"building:levels": "4", "roof:levels": "1"}, {"height": 7.2, "Shape_Area": 100}, {"height": 0})
    assert inputs_of(tagged)["storeys"].tolist() == [4, 2, 3]
    assert inputs_of(plots({"GFA (m2)": 310}))["storeys"].tolist() == [3]
    (tmp_path / "bare.geojson").write_text(json.dumps(plots({"name": "shed"})))
    (listed,), _ = read_building_list(tmp_path / "bare.geojson", ["Oslo"], [], storeys=5)
    assert listed.inputs == pytest.approx({"storeys": 5, "floor_area_m2": 500}, rel=1e-3)


def test_metres_without_a_projection_and_footprints_without_storeys_are_refused():
    projected = collection(TERRACE, crs="EPSG:32651")
    with pytest.raises(InputError, match="name its projection"):
        inputs_of({key: value for key, value in projected.items() if key != "crs"})
    with pytest.raises(InputError, match="not a known projection"):
        inputs_of(projected | {"crs": {"type": "name", "properties": {"name": "local grid"}}})
    with pytest.raises(InputError, match="storeys or the height"):
        inputs_of(collection([(box(0, 0, 9, 9), {"name": "shed"})]))


@pytest.mark.parametrize("name", ["out.geojson", "out.csv"])
def test_results_go_back_with_their_properties_and_geometry(tmp_path, name):
    content = collection([(outline, cells | {"名称": "甲"}) for outline, cells in TERRACE], crs="EPSG:32651")
    (tmp_path / "in.geojson").write_text(json.dumps(content))
    table = read_table(tmp_path / "in.geojson").assign(heating_kwh_m2=[50, np.nan, 30.5])
    write_table(table, tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name), table, check_dtype=False, check_like=True)


def test_the_map_is_drawn_though_a_building_has_no_result(tmp_path):
    table = read_table(collection([*TERRACE, (None, {})]))
    section = district_section(table.assign(heating_kwh_m2=[50, 80, 30, None], floor_area_m2=[360, 120, 1800, None]))
    write_page(tmp_path / "map.html", "Map", [section])
    assert "81.6 MWh" in section.findings[0]
    assert (tmp_path / "figures" / f"{MAP_CHART}.png").is_file()


def test_a_study_simulates_the_features_and_keeps_a_faulty_one_as_a_row(tmp_path, chicago_epw):
    features = [(box(0, 0, 10, 12), {"levels": 1, "name": "house"}), (None, {"levels": 1, "name": "lost"})]
    (tmp_path / "street.geojson").write_text(json.dumps(collection(features)))
    study = {
        "climates": {"Chicago": str(chicago_epw)},
        "factors": {"function": "residential"},
        "design": {"method": "table", "cases": str(tmp_path / "street.geojson")},
    }
    corpus = heatbench.simulate(study, tmp_path / "results", jobs=1).set_index("name")
    assert corpus["status"].to_dict() == {"house": "ok", "lost": "failed"}
    assert "no geometry" in corpus.at["lost", "failure"]
    assert corpus.at["house", "footprint_m2"] == pytest.approx(120, rel=1e-3)
    assert corpus["levels"].tolist() == [1, 1]
    assert MAP_CHART in [chart.name for chart in charts_in(corpus_section(corpus.reset_index()).blocks)]
