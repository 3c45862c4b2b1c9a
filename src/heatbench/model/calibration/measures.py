"""Retrofit measures and packages, as a user's TOML file gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from heatbench.base.calendar import parse_month_day
from heatbench.base.errors import InputError, placed, suggest
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.records import Record
from heatbench.base.validation import read_toml, validated
from heatbench.building.description import PLAIN_BOX
from heatbench.model.calibration.priors import ALL_INPUTS, checked_number, is_calibratable, limits_of

DEFAULT_MEASURES = Path(__file__).with_name("default_measures.toml")
MOST_MEASURES = 200

_SEASON_INPUTS = ("heating_start", "heating_end")
_CHANGEABLE = (*filter(is_calibratable, ALL_INPUTS), *_SEASON_INPUTS)


class Change(Record):
    """A new value that follows from the old: times `multiply`, plus `add`, and then kept within the two limits."""

    multiply: float = Field(1, ge=0)
    add: float = 0
    at_most: float | None = None
    at_least: float | None = None


class Prices(Record):
    """Of one kWh on the meter."""

    price_per_kwh: float | None = Field(default=None, ge=0)
    co2_kg_per_kwh: float | None = Field(default=None, ge=0)

    def over(self, others: "Prices") -> "Prices":
        """These prices, and the others where these are not given."""
        return Prices(**{name: getattr(others, name) if value is None else value for name, value in self})


class _Terms(Prices):
    """The keys of a measure that are no inputs. Its prices are those after it, for a change of fuel."""

    cost: float | None = Field(default=None, ge=0)
    cost_per_m2: float | None = Field(default=None, ge=0)
    measures: list[str] = []


@dataclass(frozen=True)
class Measure:
    """A package is a measure with the changes of its `parts`, in order. `cost_per_m2` is per m2 of floor."""

    name: str
    changes: Sequence[tuple[str, Change | float | str]]
    cost: float | None = None
    cost_per_m2: float = 0
    prices: Prices = field(default_factory=Prices)
    parts: Sequence[str] = ()

    @classmethod
    def package(cls, name: str, parts: Sequence["Measure"]) -> Self:
        costs, prices = [part.cost for part in parts if part.cost is not None], Prices()
        for part in parts:
            prices = part.prices.over(prices)
        changes, cost_per_m2 = [change for part in parts for change in part.changes], sum(p.cost_per_m2 for p in parts)
        cost = sum(costs) if len(costs) == len(parts) else None
        return cls(name, changes, cost, cost_per_m2, prices, [part.name for part in parts])

    @property
    def changed(self) -> set[str]:
        return {name for name, _ in self.changes}

    def cost_for(self, floor_area_m2: float) -> float | None:
        return None if self.cost is None else self.cost + self.cost_per_m2 * floor_area_m2

    def applied(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        after = dict(inputs)
        for name, change in self.changes:
            if isinstance(change, Change):
                before = (PLAIN_BOX | after)[name]
                moved = np.clip(before * change.multiply + change.add, change.at_least, change.at_most)
                after[name] = np.clip(moved, *limits_of(name))
            else:
                after[name] = change
        return after


def read_measures(source: PathLike | Mapping[str, Any] | None) -> tuple[list[Measure], Prices]:
    """The measures and then the packages of a file, or of a dict in its form; by default, the usual ones."""
    if isinstance(source, Mapping):
        return _from_tables(dict(source), "measure")
    path = DEFAULT_MEASURES if source is None else home_expanded(source)
    content = read_toml(path)
    with placed(f"{path}: "):
        return _from_tables(content, path.stem)


def _from_tables(content: dict[str, Any], lone_name: str) -> tuple[list[Measure], Prices]:
    prices = validated(Prices, content.pop("prices", {}), "prices.")
    if content.keys() & set(ALL_INPUTS):  # the file is one measure
        content = {lone_name: content}
    tables: dict[str, Any] = {}
    for heading, entry in content.items():
        is_group = heading in ("measures", "measure", "packages")
        for name, table in _named_tables(heading, entry) if is_group else [(heading, entry)]:
            if name in tables:
                raise InputError(f"{name}: two measures have this name. Rename one.")
            tables[name] = {"measures": table} if isinstance(table, list) else table
    if not 0 < len(tables) <= MOST_MEASURES:
        raise InputError(f"{len(tables)} measures. Give 1 to {MOST_MEASURES}, each as [NAME] above its new values.")
    measures: dict[str, Measure] = {}
    for name, table in tables.items():
        if not isinstance(table, Mapping):
            raise InputError(f"{name}: not a measure. Write [{name}], and below it values such as wall_u_w_m2k = 0.3.")
    for name in sorted(tables, key=lambda name: "measures" in tables[name]):
        with placed(f"{name}."):
            measures[name] = _measure(name, tables[name], measures)
    return list(measures.values()), prices


def _named_tables(heading: str, entry: Any) -> list[tuple[str, Any]]:
    if isinstance(entry, Mapping):
        return list(entry.items())
    if isinstance(entry, list) and all(isinstance(table, Mapping) and "name" in table for table in entry):
        return [(str(table["name"]), {key: table[key] for key in table if key != "name"}) for table in entry]
    raise InputError(f"{heading}: not a set of named tables. Write [{heading}.NAME] above each one's values.")


def _measure(name: str, table: Mapping[str, Any], earlier: Mapping[str, Measure]) -> Measure:
    terms = validated(_Terms, {key: value for key, value in table.items() if key in _Terms.model_fields})
    changes = [(key, _change(key, value)) for key, value in table.items() if key not in _Terms.model_fields]
    for part in terms.measures:
        if part not in earlier:
            raise InputError(f"measures: {part!r} is no measure. {suggest(part, earlier)}")
    if not changes and not terms.measures:
        raise InputError("(all): it changes nothing. Add a new value, such as wall_u_w_m2k = 0.3.")
    parts = Measure.package(name, [earlier[part] for part in terms.measures])
    prices = Prices(price_per_kwh=terms.price_per_kwh, co2_kg_per_kwh=terms.co2_kg_per_kwh).over(parts.prices)
    if terms.cost is None and terms.cost_per_m2 is None:
        cost, cost_per_m2 = None if changes else parts.cost, parts.cost_per_m2
    else:
        cost, cost_per_m2 = terms.cost or 0.0, terms.cost_per_m2 or 0.0
    return Measure(name, [*parts.changes, *changes], cost, cost_per_m2, prices, parts.parts)


def _change(name: str, value: Any) -> Change | float | str:
    if name not in _CHANGEABLE:
        if name in ALL_INPUTS:
            raise InputError(f"{name}: a measure cannot change it. Give the new values of single inputs instead.")
        raise InputError(f"{name}: not an input. {suggest(name, [*_CHANGEABLE, *_Terms.model_fields])}")
    if name in _SEASON_INPUTS:
        try:
            return f"{parse_month_day(str(value)):%m-%d}"
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
    return validated(Change, value, f"{name}.") if isinstance(value, Mapping) else checked_number(name, value)
