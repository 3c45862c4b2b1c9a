"""The model, asked about buildings of which little is known, and about their peers."""

from calendar import monthrange
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from heatbench.base.errors import InputError
from heatbench.base.progress import progress
from heatbench.building.catalog import DEFAULTS, resolve_building
from heatbench.building.description import Building
from heatbench.building.plant import hot_water_kwh_m2
from heatbench.building.vintages import vintages
from heatbench.model.rating import peers
from heatbench.model.rating.emulator import Emulator, departures_from_box, sample_like
from heatbench.model.rating.sheet import Sheet
from heatbench.model.surrogate.data.cases import HEATING, PREDICTED_COLUMNS, SEASON_DATES
from heatbench.model.surrogate.heating_model import OUTSIDE, HeatingModel
from heatbench.model.surrogate.models.hybrid import ConstantBase, Hybrid

HOT_WATER = "hot_water_kwh_m2"

_CHUNK_BUILDINGS = 250
_COMMON_YEAR = 2017
# Our assumption: the age of a building whose year is not given.
USUAL_YEAR_BUILT = 1990
# The plain programs follow Chinese standards, which heat homes to 18 C and let offices fall to 5 C.
_US_PROGRAMS = {"office": "us-office", "residential": "us-residential", "commercial": "us-commercial"}
# Every place outside China is in one of these.
US_ZONES = [f"us-{zone}" for zone in range(1, 9)]


class Kind(NamedTuple):
    """The buildings that share an emulator. The heating season is in whole months, so that there are few kinds."""

    climate: str
    function: str
    first_month: int
    last_month: int


@dataclass(frozen=True)
class Simulator:
    model: HeatingModel
    level: float
    # For each cell of the climate column, a name that the model knows, or a Weather.
    climates: dict[str, Any]
    _held: dict[tuple[Any, ...], dict[str, Any]] = field(default_factory=dict)

    @property
    def knows_envelopes(self) -> bool:
        surrogate = self.model.surrogate
        return isinstance(surrogate, Hybrid) and not isinstance(surrogate.base, ConstantBase)

    @property
    def hdd_k_d(self) -> dict[str, float]:
        from heatbench.weather.summary import descriptors

        known = self.model.climates
        return {
            cell: (known[climate] if isinstance(climate, str) else descriptors(climate)).get("hdd_k_d", np.nan)
            for cell, climate in self.climates.items()
        }

    @cached_property
    def zones(self) -> dict[str, str]:
        from heatbench.weather.zones import climate_zone

        known = self.model.domain.climates
        return {
            cell: known[climate].zone if isinstance(climate, str) else climate_zone(climate)
            for cell, climate in self.climates.items()
        }

    @cached_property
    def _local_zones(self) -> list[str]:
        """The zones that give a building its envelope. A model whose runs had one, or one a climate, keeps to that."""
        catalog = self.model.domain.full_catalog
        is_free = self.knows_envelopes and "envelope" in self.model.factors
        return list(vintages(catalog.envelopes)) if catalog and is_free else []

    def zones_of(self, inputs: pd.DataFrame) -> pd.Series:
        return pd.Series(inputs.get("climate"), index=inputs.index, dtype="str").map(self.zones).astype("str")

    def held(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """What the model's runs give to the inputs that a row leaves out."""
        leaders = {name: row[name] for tie in self.model.domain.ties for name in tie.keys if pd.notna(row.get(name))}
        if (key := tuple(leaders.items())) not in self._held:
            if isinstance(climate := self.climates.get(leaders.get("climate", "")), str):
                leaders["climate"] = climate
            self._held[key] = self.model.domain.held_for(leaders)
        return self._held[key]

    def defaults(self, buildings: pd.DataFrame, name: str) -> pd.Series:
        rows = buildings.to_dict("records")
        return pd.Series([self.held(row).get(name, DEFAULTS[name]) for row in rows], index=buildings.index)

    def resolve(self, row: dict[str, Any]) -> Building:
        given = {name: value for name, value in row.items() if name != "climate" and pd.notna(value)}
        zone = self.zones.get(row.get("climate", ""), "")
        return resolve_building(self.held(row) | given, self.model.domain.full_catalog, zone=zone)

    def resolved(self, sheet: Sheet, inputs: pd.DataFrame) -> pd.DataFrame:
        """Every input, and the hot water, of each row that describes a building. The other rows are rejected."""
        if self.model.catalog is None:
            sheet.reject(inputs["floor_area_m2"] <= 0, "The floor area is not above 0.")
            for name in self.model.domain.required:
                if name in inputs and name != "wwr":
                    sheet.reject(inputs[name].isna(), f"No {name} is given.")
            return inputs[sheet.reasons == ""].assign(**{HOT_WATER: 0.0})
        sheet.require_a_row()
        readable = inputs[sheet.reasons == ""]
        firsts, numbers = _distinct_rows(readable)
        found = pd.DataFrame(map(self._values_or_fault, firsts.to_dict("records")))
        found = found.iloc[numbers].set_axis(readable.index)
        faults = found.pop("fault")
        sheet.reject(faults.reindex(inputs.index, fill_value="") != "", faults.reindex(inputs.index))
        sheet.require_a_row()
        return found[faults == ""]

    def _values_or_fault(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            building = self.resolve(row)
            departures = departures_from_box(building)
        except InputError as error:
            return {"fault": str(error)}
        hot_water = hot_water_kwh_m2(building)
        if self.zones.get(row.get("climate", "")) in US_ZONES:
            hot_water += peers.FURTHER_HEAT_KWH_M2.get(building.function, 0)
        return building.inputs() | departures | {HOT_WATER: hot_water, "fault": ""}

    def predict(self, buildings: pd.DataFrame) -> pd.DataFrame:
        """Heating, its interval and what lies outside training. A building's several years are predicted once."""
        firsts, numbers = _distinct_rows(buildings)
        table = firsts.assign(wwr=self._given_or_default(firsts, "wwr"))
        if "climate" in table:
            table["climate"] = [self.climates[cell] for cell in table["climate"]]
        predicted = self.model.predict(table, self.level)[[*PREDICTED_COLUMNS, OUTSIDE]]
        return predicted.iloc[numbers].set_axis(buildings.index)

    def localised(self, inputs: pd.DataFrame, year_built: pd.Series) -> pd.DataFrame:
        """The inputs, with the envelope of the zone and year where none is given, and US programs outside China."""
        if not self._local_zones:
            return inputs
        zones = self.zones_of(inputs)
        local = year_built.fillna(USUAL_YEAR_BUILT).map("local-{:.0f}".format)
        local = local.where(zones.isin(self._local_zones))
        envelopes = inputs["envelope"].fillna(local) if "envelope" in inputs else local
        functions = inputs["function"].mask(zones.isin(US_ZONES), inputs["function"].replace(_US_PROGRAMS))
        return inputs.assign(envelope=envelopes, function=functions)

    def peer_heating(
        self, buildings: pd.DataFrame, resolved: pd.DataFrame, own: pd.DataFrame, is_envelope_given: pd.Series
    ) -> Iterator[pd.DataFrame]:
        """The space heating [kWh/m2] of each building's peers, for some rows at a time. `own` is from `predict`."""
        draws = peers.normal_draws()
        root, _, root_high = (np.sqrt(own[column].to_numpy().clip(min=0)) for column in PREDICTED_COLUMNS)
        root_sd = np.nan_to_num(root_high - root) / ndtri((1 + self.level) / 2)
        spread = peers.UNMODELLED_SPREAD if self.knows_envelopes else peers.WHOLE_SPREAD
        is_known = buildings.reindex(columns=list(peers.VARIED_INPUTS)).notna().assign(envelope=is_envelope_given)
        if "footprint_wkt" in buildings:
            is_known["aspect_ratio"] |= buildings["footprint_wkt"].fillna("") != ""
        kinds = self._kinds(buildings, resolved)
        with progress("Predicting their peers", len(kinds)) as advance:
            for kind, rows in kinds.items():
                for part, change in self._root_changes(kind, rows, resolved, is_known):
                    roots = root[part, None] + root_sd[part, None] * draws["surrogate"] + change
                    heating = roots.clip(min=0) ** 2 * np.exp(spread * draws["unmodelled"])
                    yield pd.DataFrame(heating, index=buildings.index[part])
                advance(1)

    def _kinds(self, buildings: pd.DataFrame, resolved: pd.DataFrame) -> dict[Kind | None, np.ndarray]:
        """The positions of the buildings of each kind. A model that cannot vary their inputs has no kinds."""
        if not self.knows_envelopes:
            return {None: np.arange(len(buildings))}
        months = [resolved[name].str[:2].astype(int) for name in SEASON_DATES]
        groups: dict[Any, Any] = buildings.groupby([buildings["climate"], resolved["function"], *months]).indices
        return {Kind(*key): rows for key, rows in groups.items()}

    def _root_changes(
        self, kind: Kind | None, rows: np.ndarray, resolved: pd.DataFrame, is_known: pd.DataFrame
    ) -> Iterator[tuple[np.ndarray, np.ndarray | float]]:
        """For some of the rows at a time, how far the root of each peer's heating lies from the building's own."""
        parts = np.array_split(rows, 1 + len(rows) // _CHUNK_BUILDINGS)
        if kind is None:
            yield from ((part, 0.0) for part in parts)
            return
        emulator, stock = self.emulator(kind), self._stock(kind)
        for part in parts:
            own = resolved.iloc[part]
            others = peers.peer_inputs(own, is_known.iloc[part], stock)
            yield part, emulator.root_heating(others) - emulator.root_heating(peers.as_columns(own))

    def emulator(self, kind: Kind) -> Emulator:
        usual = self.resolve({"climate": kind.climate, "function": kind.function})
        sample = sample_like(usual).assign(
            climate=kind.climate,
            heating_start=f"{kind.first_month:02}-01",
            heating_end=f"{kind.last_month:02}-{monthrange(_COMMON_YEAR, kind.last_month)[1]}",
        )
        return Emulator.fit(sample, self.predict(sample)[HEATING].to_numpy(), usual.schedules)

    def _stock(self, kind: Kind) -> peers.Stock | None:
        if (zone := self.zones[kind.climate]) not in self._local_zones:
            return None
        newest = self.resolve({"climate": kind.climate, "function": kind.function, "envelope": "local-9999"})
        return peers.Stock.of(newest, has_us_presets=zone in US_ZONES)

    def _given_or_default(self, buildings: pd.DataFrame, name: str) -> pd.Series:
        if name not in buildings:
            return self.defaults(buildings, name)
        return buildings[name].fillna(self.defaults(buildings[buildings[name].isna()], name))

    def rated_as(self, buildings: pd.DataFrame) -> pd.Series:
        functions = pd.Series(buildings.get("function"), index=buildings.index, dtype="str").fillna("")
        if not self.knows_envelopes:
            return functions
        return functions + ", " + self._given_or_default(buildings, "envelope").astype("str")

    def assumptions(self, buildings: pd.DataFrame) -> list[str]:
        if not self.knows_envelopes:
            return [f"one assumed spread for envelope and operation, which {self.model.name} cannot vary"]
        unknown = buildings[buildings["envelope"].isna()] if "envelope" in buildings else buildings
        if unknown.empty:
            return []
        presets = ", ".join(self.defaults(unknown, "envelope").unique())
        return [f"envelope {presets} where none is given (choose with --envelope)"]


def _distinct_rows(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The first of each set of equal rows, and each row's position among those."""
    numbers = table.groupby(list(table.columns), dropna=False, sort=False).ngroup().to_numpy()
    return table.iloc[np.unique(numbers, return_index=True)[1]], numbers
