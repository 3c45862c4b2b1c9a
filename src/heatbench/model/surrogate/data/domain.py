"""What a surrogate was trained on, and how a user's buildings are read against that."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, placed, suggest
from heatbench.building.catalog import DEFAULTS, Catalog, built_in_catalog
from heatbench.building.description import FACTOR_NAMES, INPUT_NAMES, PLAIN_BOX, SHAPE_NAMES
from heatbench.building.input_names import function_names
from heatbench.building.shape_columns import with_shape_defaults
from heatbench.model.surrogate.data.buildings import TEXT_INPUTS, chosen_inputs, resolve_table
from heatbench.model.surrogate.data.cases import DESCRIPTORS, Cases, Climate, as_numbers
from heatbench.model.surrogate.data.categories import respelled, text_cells
from heatbench.model.surrogate.data.ties import Tie, find_ties
from heatbench.tables.columns import cell_place, find_column, numbers, require_column
from heatbench.tables.names import name_key
from heatbench.tables.reader import place

# Gives the climate that a cell names, when the model does not know it.
ClimateLoader = Callable[[Any], Climate]

_ALWAYS_ASKED = ("climate", "function", "floor_area_m2", "wwr")
_FLAGGED_DESCRIPTORS = ("hdd_k_d", "ghi_kwh_m2")
# Share of a range by which a value may pass it unflagged: a random design never quite reaches its bounds.
_RANGE_MARGIN = 0.01


@dataclass(frozen=True)
class Domain:
    columns: list[str]
    factors: list[str]
    # Inputs that the study held at one value.
    fixed: dict[str, Any]
    ranges: dict[str, list[float]]
    levels: dict[str, list[str]]
    climates: dict[str, Climate]
    catalog: Catalog | None
    # Degree days alone can extrapolate absurdly, so `fit` bars new climates unless physics or a test vouches for them.
    takes_new_climates: bool = True
    # Inputs that varied only with a factor, and so are none themselves.
    ties: list[Tie] = field(default_factory=list)
    # Where a model was trained far beyond the study that it stands for: that study's numeric factors, and their ranges.
    study_ranges: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def of(cls, cases: Cases, set_inputs: Mapping[str, Collection[str]] | None = None) -> Self:
        """`set_inputs` has, for each climate, the inputs that its study gave a value: no row shows a default so set."""
        table, set_inputs = cases.inputs, set_inputs or {}
        chosen = list(table.columns)
        if cases.catalog:
            named = set(chosen_inputs(table, cases.catalog)).union(*(set_inputs.get(c, ()) for c in cases.climates))
            chosen = [name for name in FACTOR_NAMES if name in named and name in table]
        fixed = {name: table[name].iloc[0] for name in chosen if table[name].nunique() == 1}
        ranges, levels = {}, {}
        for name, column in table.items():
            if (values := as_numbers(column)) is None:
                levels[name] = list(column.unique())
            else:
                ranges[name] = [float(values.min()), float(values.max())]
        ties = find_ties(cases, set_inputs)
        factors = [name for name in cases.factors if not any(name in tie.followers for tie in ties)]
        return cls(list(table.columns), factors, fixed, ranges, levels, dict(cases.climates), cases.catalog, ties=ties)

    def of_study(self) -> Self:
        """The part that curves and sensitivity indices explore."""
        if not self.study_ranges:
            return self
        factors = [name for name in self.factors if name in ("climate", "function", *self.study_ranges)]
        return replace(self, factors=factors, ranges=self.ranges | self.study_ranges)

    @property
    def followers(self) -> list[str]:
        return [name for tie in self.ties for name in tie.followers]

    def held_for(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The values that the runs give to the inputs that one building leaves out."""
        followed = self._with_followers(pd.DataFrame([given]))
        return self.fixed | followed.filter(self.followers).iloc[0].dropna().to_dict()

    @property
    def accepted(self) -> list[str]:
        """The inputs that a user may give."""
        derived = DESCRIPTORS if self.climates else ()
        return ["climate", *INPUT_NAMES, *PLAIN_BOX] if self.catalog else [n for n in self.columns if n not in derived]

    @property
    def required(self) -> list[str]:
        return [name for name in self.factors if self.catalog is None or name in _ALWAYS_ASKED]

    def required_of(self, buildings: pd.DataFrame) -> list[str]:
        """A survey of footprints seldom has a building's use or its windows, so there those take their defaults."""
        has_footprints = self.catalog and "footprint_wkt" in buildings
        return [name for name in self.required if name == "climate" or not has_footprints]

    def read(self, buildings: pd.DataFrame, load_climate: ClimateLoader) -> Cases:
        """A user's table as cases, with what it leaves out filled in."""
        for name in self.required_of(buildings):
            require_column(buildings, name, remedy="The model needs it.")
        catalog = self.full_catalog
        names, climates = self._climates_of(buildings, load_climate) if self.climates else ([], {})
        table = self._given_inputs(buildings, catalog) if catalog else self._plain_inputs(buildings)
        if climates:
            table["climate"] = names
        table = self._with_followers(table)
        if catalog:
            zones = [climates[name].zone for name in names]
            table = resolve_table(table.drop(columns="climate"), self.fixed, catalog, zones).assign(climate=names)
            table = with_shape_defaults(table, self.columns)
        elif (is_unknown := table.filter(self.followers).isna().any()).any():
            raise InputError(
                f"{place(buildings)}: the runs do not say what {is_unknown.idxmax()} is in a new climate. Give it."
            )
        if "orientation_deg" in self.ranges:
            table["orientation_deg"] = _turned_towards(table["orientation_deg"], *self.ranges["orientation_deg"])
        if climates:
            described = pd.DataFrame([c.descriptors for c in climates.values()], index=list(climates))
            for name in (name for name in DESCRIPTORS if name in self.columns):
                table[name] = described[name].loc[table["climate"]].to_numpy()
        columns = dict.fromkeys([*self.columns, *(table.filter(PLAIN_BOX) if catalog else ())])
        return Cases(table[list(columns)], tuple(self.factors), climates, catalog)

    def outside(self, cases: Cases) -> np.ndarray:
        """For each case, the names of its inputs that lie outside what the model was trained on."""
        flags = np.full(len(cases), "", dtype=object)
        watched = (*FACTOR_NAMES, *_FLAGGED_DESCRIPTORS) if self.catalog else self.columns
        for name in watched:
            if name in self.ranges:
                low, high = self.ranges[name]
                margin = _RANGE_MARGIN * min(high - low, abs(low) or np.inf), _RANGE_MARGIN * (high - low)
                values = np.asarray(as_numbers(cases.table[name]))
                flags[(values < low - margin[0] - 1e-9) | (values > high + margin[1] + 1e-9)] += f"{name} "
            elif name in self.levels and name not in ("climate", "envelope"):
                flags[~cases.table[name].isin(self.levels[name]).to_numpy()] += f"{name} "
        if self.catalog:
            plain = with_shape_defaults(cases.table[["wwr"]], SHAPE_NAMES)
            for name in cases.table.filter(SHAPE_NAMES).drop(columns=self.columns, errors="ignore"):
                flags[(cases.table[name] != plain[name]).to_numpy()] += f"{name} "
        for tie in self.ties:
            for name in tie.followers:
                flags[tie.is_broken(name, cases.table)] += f"{name} "
        return np.array([" ".join(dict.fromkeys(text.split())) for text in flags], dtype=object)

    @cached_property
    def full_catalog(self) -> Catalog | None:
        """The study's programs and envelopes, and the built-in ones that it did not use."""
        if self.catalog is None:
            return None
        built_in = built_in_catalog()
        return Catalog(
            programs=built_in.programs | self.catalog.programs,
            envelopes=built_in.envelopes | self.catalog.envelopes,
        )

    def _with_followers(self, given: pd.DataFrame) -> pd.DataFrame:
        """The table with each tied input that it leaves out or empty, at the value that goes with its leader."""
        for tie in self.ties:
            leaders = given.reindex(columns=list(tie.keys)).astype(object)
            leaders = leaders.fillna({name: DEFAULTS[name] for name in tie.keys if name in DEFAULTS})
            for name in tie.followers:
                tied = tie.values(name, leaders)
                if name in given:
                    tied = given[name].astype(object).where(given[name].notna(), tied).infer_objects()
                given = given.assign(**{name: tied})
        return given

    def _given_inputs(self, buildings: pd.DataFrame, catalog: Catalog) -> pd.DataFrame:
        given = pd.DataFrame(index=buildings.index)
        required = self.required_of(buildings)
        for name in (*INPUT_NAMES, *PLAIN_BOX):
            if column := find_column(buildings, name):
                read = text_cells if name in TEXT_INPUTS else numbers
                given[name] = read(buildings, column, allow_empty=name not in required)
        for name, known in (("function", catalog.programs), ("envelope", catalog.envelopes)):
            if name in given:
                given[name] = respelled(given[name], known)
        if "function" in given:
            usual = function_names(catalog.programs)
            kinds = [kind for kind in given["function"].dropna().unique() if kind not in catalog.programs]
            given["function"] = given["function"].replace({kind: usual.get(name_key(kind), kind) for kind in kinds})
        given.attrs = buildings.attrs
        return given

    def _plain_inputs(self, buildings: pd.DataFrame) -> pd.DataFrame:
        table = pd.DataFrame(index=buildings.index)
        for name in self.columns:
            if self.climates and name in ("climate", *DESCRIPTORS):
                continue
            if (column := find_column(buildings, name)) is None:
                table[name] = self.fixed.get(name, np.nan)
            elif name in self.levels:
                table[name] = self._category(buildings, column, self.levels[name])
            else:
                read = text_cells if name in TEXT_INPUTS else numbers
                table[name] = read(buildings, column, allow_empty=False)
                if as_numbers(table[name]) is None:
                    raise InputError(f"{place(buildings)}: {column}: not all are dates. Write them as MM-DD.")
        return table.reset_index(drop=True)

    def _category(self, buildings: pd.DataFrame, column: str, known: list[str]) -> pd.Series:
        text = respelled(text_cells(buildings, column, allow_empty=False), known)
        if (unknown := ~text.isin(known)).any():
            remedy = suggest(text[unknown].iloc[0], known)
            raise InputError(f"{cell_place(buildings, column, unknown)} is not among those trained on. {remedy}")
        return text

    def _climates_of(
        self, buildings: pd.DataFrame, load_climate: ClimateLoader
    ) -> tuple[list[str], dict[str, Climate]]:
        """Each row's name for its climate, and the climates by those names."""
        column = find_column(buildings, "climate")
        if column is None:
            return [next(iter(self.climates))] * len(buildings), self.climates
        # A cell may hold a whole year of weather, which its hash stands for.
        cells = buildings[[column]].map(lambda cell: getattr(cell, "sha256", cell))
        keys = respelled(text_cells(cells, column, allow_empty=False), self.climates)
        names, climates = {}, {}
        for label, key in keys.drop_duplicates().items():
            with placed(f"{place(buildings, label)}: "):
                names[key], climate = self._climate(key, buildings.at[label, column], load_climate)
            climates[names[key]] = climate
        return keys.map(names).tolist(), climates

    def _climate(self, key: str, cell: Any, load_climate: ClimateLoader) -> tuple[str, Climate]:
        if key in self.climates:
            return key, self.climates[key]
        if "hdd_k_d" not in self.columns:
            raise InputError(f"climate: {key!r} is not among those trained on. {suggest(key, self.climates)}")
        try:
            climate = load_climate(cell)
        except InputError as error:
            known = "" if key.lower().endswith(".epw") else f" By name: {suggest(key, self.climates)}"
            raise InputError(f"climate: {error}{known}") from None
        for name, trained in self.climates.items():
            if trained.weather_sha256 == climate.weather_sha256:
                return name, trained
        if not self.takes_new_climates:
            raise InputError(
                f"climate: {key!r} is not among those trained on ({', '.join(self.climates)}), and these are too few "
                "to predict another without the physics model. Add runs in this climate and fit again."
            )
        return key, climate


def _turned_towards(degrees: pd.Series, low: float, high: float) -> pd.Series:
    """The same directions, each in the spelling that is nearest the middle of the range: -90 is 270."""
    turns = np.floor((degrees - (low + high) / 2 + 180) / 360)
    return degrees - 360 * turns
