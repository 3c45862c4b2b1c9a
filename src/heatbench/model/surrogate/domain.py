"""What a surrogate was trained on, and how a user's buildings are read against that."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base.columns import cell_place, column_key, find_column, numbers, require_column
from heatbench.base.errors import InputError, placed, suggest
from heatbench.base.tables import place
from heatbench.building.catalog import Catalog, built_in_catalog
from heatbench.building.description import INPUT_NAMES
from heatbench.model.surrogate.buildings import TEXT_INPUTS, chosen_inputs, resolve_table
from heatbench.model.surrogate.cases import DESCRIPTORS, Cases, Climate, as_numbers
from heatbench.model.surrogate.categories import respelled, text_cells

# Gives the climate that a cell names, when the model does not know it.
ClimateLoader = Callable[[Any], Climate]

_ALWAYS_ASKED = ("climate", "function", "floor_area_m2", "wwr")
_FLAGGED_DESCRIPTORS = ("hdd_k_d", "ghi_kwh_m2")
# Share of a range by which a value may pass it unflagged: a random design never quite reaches its bounds.
_RANGE_MARGIN = 0.01
_NEAR_SPELLING = 0.9
_UNIT = re.compile(r"(_(w|m|c|l|s|m2k?|deg|person|fraction))+$")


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

    @classmethod
    def of(cls, cases: Cases) -> Self:
        table = cases.table
        chosen = chosen_inputs(table, cases.catalog) if cases.catalog else table.columns
        fixed = {name: table[name].iloc[0] for name in chosen if table[name].nunique() == 1}
        ranges, levels = {}, {}
        for name, column in table.items():
            if (values := as_numbers(column)) is None:
                levels[name] = list(column.unique())
            else:
                ranges[name] = [float(values.min()), float(values.max())]
        climates = dict(cases.climates)
        return cls(list(table.columns), list(cases.factors), fixed, ranges, levels, climates, cases.catalog)

    @property
    def accepted(self) -> list[str]:
        """The inputs that a user may give."""
        derived = DESCRIPTORS if self.climates else ()
        return ["climate", *INPUT_NAMES] if self.catalog else [n for n in self.columns if n not in derived]

    @property
    def required(self) -> list[str]:
        return [name for name in self.factors if self.catalog is None or name in _ALWAYS_ASKED]

    def read(self, buildings: pd.DataFrame, load_climate: ClimateLoader) -> Cases:
        """A user's table as cases, with what it leaves out filled in."""
        for name in self.required:
            require_column(buildings, name, remedy="The model needs it.")
        catalog = self.full_catalog
        table = self._whole_buildings(buildings, catalog) if catalog else self._plain_inputs(buildings)
        climates: dict[str, Climate] = {}
        if self.climates:
            table["climate"], climates = self._climates_of(buildings, load_climate)
            described = pd.DataFrame([c.descriptors for c in climates.values()], index=list(climates))
            for name in (name for name in DESCRIPTORS if name in self.columns):
                table[name] = described[name].loc[table["climate"]].to_numpy()
        return Cases(table[self.columns], tuple(self.factors), climates, catalog)

    def outside(self, cases: Cases) -> np.ndarray:
        """For each case, the names of its inputs that lie outside what the model was trained on."""
        flags = np.full(len(cases), "", dtype=object)
        watched = (*INPUT_NAMES, *_FLAGGED_DESCRIPTORS) if self.catalog else self.columns
        for name in watched:
            if name in self.ranges:
                low, high = self.ranges[name]
                margin = _RANGE_MARGIN * min(high - low, abs(low) or np.inf), _RANGE_MARGIN * (high - low)
                values = np.asarray(as_numbers(cases.table[name]))
                flags[(values < low - margin[0] - 1e-9) | (values > high + margin[1] + 1e-9)] += f"{name} "
            elif name in self.levels and name not in ("climate", "envelope"):
                flags[~cases.table[name].isin(self.levels[name]).to_numpy()] += f"{name} "
        return np.array([text.strip() for text in flags], dtype=object)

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

    def _whole_buildings(self, buildings: pd.DataFrame, catalog: Catalog) -> pd.DataFrame:
        _refuse_misspelt_inputs(buildings)
        given = pd.DataFrame(index=buildings.index)
        for name in INPUT_NAMES:
            if column := find_column(buildings, name):
                read = text_cells if name in TEXT_INPUTS else numbers
                given[name] = read(buildings, column, allow_empty=name not in self.required)
        for name, known in (("function", catalog.programs), ("envelope", catalog.envelopes)):
            if name in given:
                given[name] = respelled(given[name], known)
        given.attrs = buildings.attrs
        return resolve_table(given, self.fixed, catalog)

    def _plain_inputs(self, buildings: pd.DataFrame) -> pd.DataFrame:
        table = pd.DataFrame(index=buildings.index)
        for name in self.columns:
            if self.climates and name in ("climate", *DESCRIPTORS):
                continue
            if (column := find_column(buildings, name)) is None:
                table[name] = self.fixed[name]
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
            known = "" if column_key(key).endswith("epw") else f" By name: {suggest(key, self.climates)}"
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


def _refuse_misspelt_inputs(buildings: pd.DataFrame) -> None:
    """A column that is nearly an input's name would be passed over, and the default silently used."""
    keys = {
        column_key(column): column for column in buildings if column_key(column) not in map(column_key, INPUT_NAMES)
    }
    for name in (name for name in INPUT_NAMES if not find_column(buildings, name)):
        without_unit = column_key(_UNIT.sub("", name))
        near = get_close_matches(column_key(name), keys, n=1, cutoff=_NEAR_SPELLING)
        for key in near or ({without_unit} & keys.keys()):
            raise InputError(
                f"{place(buildings)}: column {keys[key]!r} looks like the input {name}. "
                "Give it that name and unit, or a name unlike it."
            )
