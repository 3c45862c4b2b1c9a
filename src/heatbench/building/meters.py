"""Which columns of a table are meters of heating, and how much energy one unit of each is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.keywords import as_list
from heatbench.tables.account import TableAccount, listed
from heatbench.tables.columns import parse_numbers, require_column
from heatbench.tables.names import Vocabulary
from heatbench.tables.reader import place
from heatbench.tables.unit_symbols import KG_PER_LB, KWH_PER_BTU, KWH_PER_KCAL, M3_PER_US_GALLON, M_PER_FT, Symbol
from heatbench.tables.units import Unit, parse_unit, read_heading

FUELS = ("gas", "oil", "propane", "coal", "wood", "fuel")
CARRIERS = (*FUELS, "steam", "district heat", "heat pump", "electric heat")

# Our assumptions: usual gross heating values [kWh] of one m3 or kg, and how the account words them.
_HEATING_VALUES = {
    ("gas", "m3"): (1037 * KWH_PER_BTU / M_PER_FT**3, "10.7 kWh per m3 (1,037 Btu per ft3)"),
    ("oil", "m3"): (138_500 * KWH_PER_BTU / M3_PER_US_GALLON, "10.7 kWh per litre (138,500 Btu per US gallon)"),
    ("steam", "kg"): (1194 * KWH_PER_BTU / KG_PER_LB, "0.77 kWh per kg (1,194 Btu per lb)"),
    ("standard coal", "kg"): (7000 * KWH_PER_KCAL, "8.14 kWh per kg (7,000 kcal)"),
}
_CURRENCIES = "$£€¥￥"
_MONTHS = (
    "jan, feb, mar, apr, may, jun, jul, aug, sep, sept, oct, nov, dec, january, february, march, april, june, july, "
    "august, september, october, november, december"
)
_WORDS = Vocabulary(
    {
        "gas": "gas, natural gas, natgas, ng, mains gas, 天然气, 燃气, 用气, 耗气, 气耗",
        "oil": "oil, fuel oil, gas oil, diesel, kerosene, 燃油, 柴油",
        "propane": "propane, lpg, 液化气, 液化石油气",
        "coal": "coal, standard coal, 煤, 标准煤, 标煤",
        "standard coal": "standard coal, 标准煤, 标煤",
        "wood": "wood, biomass, pellet, woodchip, 生物质",
        "fuel": "fuel, fossil, 燃料",
        "steam": "steam, 蒸汽",
        "district heat": "district heat, district heating, district hot water, heat network, purchased heat, "
        "集中供热, 集中供暖, 市政热力, 外购热力, 热力",
        "heat pump": "heat pump, ashp, gshp, 热泵",
        "electricity": "electricity, electric, elec, electrical, 电",
        "heat": "heat, heating, htg, thermal, 供暖, 采暖, 供热, 耗热, 用热, 热耗, 热量",
        "per area": "eui, intensity, 单位面积, 单位建筑面积",
        "measured": "measured, metered, 实测",
        "part of a year": f"{_MONTHS}, q1, q2, q3, q4, month, quarter, 月, 季度",
        "other use": "cooling, chilled, cooking, kitchen, hot water, dhw, water heating, vehicle, generator, "
        "lighting, 制冷, 供冷, 炊事, 生活热水",
        "no reading": "benchmark, rated, low, high, predicted, simulated, target, normalised, normalized, wn, cost, "
        "price, spend, charge, tariff, usd, gbp, eur, rmb, cny, emission, greenhouse, ghg, carbon, co2, saving, "
        "setpoint, setback, temperature, start, end, degree day, hdd, efficiency, cop, recovery, peak, capacity, "
        "area, days, hours, id, account, serial, mprn, type, system, basis, code, share, year built, "
        "费, 价, 排放, 面积, 温度, 天数, 效率, 度日",
        "": "use, usage, used, consumption, consumed, energy, total, site, all, other, space, demand, delivered, "
        "load, meter, boiler, building, 年, 量, 消耗, 用, 耗, 能耗, 总",
    }
)


@dataclass(frozen=True)
class Meter:
    column: str
    # One of CARRIERS, "heat" for heat as delivered, or "electricity".
    carrier: str
    unit: Unit
    kwh_per_unit: float
    # Then `kwh_per_unit` gives kWh per m2 of floor.
    is_intensity: bool
    period: str | None

    @property
    def serves_whole_building(self) -> bool:
        """Whether it is a utility's meter, and so may also count hot water, or miss electric heating."""
        # Heating oil and district heat are names of carriers, but "gas for heating" is a submeter.
        is_submeter = self.carrier not in ("oil", "district heat") and "heat" in _meanings(self.column)
        return self.carrier in (*FUELS, "steam", "district heat") and not is_submeter


def given_unit(text: str | None) -> Unit | None:
    """The unit that --heating-unit names, if it was given."""
    unit = parse_unit(text) if text else None
    if text and unit is None:
        raise InputError(
            f"--heating-unit: {text!r} names no unit of energy. "
            "Give one such as kWh, GJ, MMBtu or therms, with /m2 or /ft2 for an intensity."
        )
    return unit


def named_columns(table: pd.DataFrame, names: str | Sequence[str] | None) -> list[str]:
    """The columns that --heating names, each once."""
    return list(dict.fromkeys(require_column(table, name) for name in as_list(names)))


def find_meters(table: pd.DataFrame, account: TableAccount, unit: Unit | None = None) -> list[Meter]:
    """The one column of heat, else a column for each fuel. `unit` is that of all, in place of their headings'."""
    found: dict[str, list[str]] = {}
    for column in account.free(table):
        if carrier := _metered_carrier(table, column, account, unit is not None):
            found.setdefault(carrier, []).append(column)
    if "heat" in found:
        for column in (column for carrier in found.keys() - {"heat"} for column in found[carrier]):
            account.leave_out(column, "heating is given; add meters with --heating")
        found = {"heat": found["heat"]}
    if not found:
        raise InputError(
            f"{place(table)}: cannot tell which column is the measured heating. "
            "Give --heating COLUMN (repeat it to add meters)."
        )
    return [_one_meter(table, columns, account, unit) for columns in found.values()]


def find_electricity(table: pd.DataFrame, columns: Sequence[str]) -> Meter | None:
    """Of `columns`, the one that most plainly holds a year's electricity for all uses."""
    found = []
    for column in columns:
        heading = read_heading(column)
        reading, unit = _WORDS.read(heading.words), heading.unit
        is_whole = reading.meanings - {"per area", "measured"} == {"electricity"} and heading.period in (None, "year")
        if not (is_whole and unit and unit.period in (None, "year")):
            continue
        intensity = unit.factor("kWh/m2")
        if factor := intensity or ("per area" not in reading.meanings and unit.factor("kWh")):
            meter = Meter(column, "electricity", unit, factor, bool(intensity), None)
            found.append(((len(reading.unknown), table[column].isna().sum()), meter))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def read_meter(table: pd.DataFrame, column: str, account: TableAccount, unit: Unit | None = None) -> Meter:
    """A column that is known to be a meter. Volumes and masses of fuel get a usual heating value."""
    heading, meanings = read_heading(column), _meanings(column)
    stated = unit or heading.unit
    carrier = _carrier(meanings, stated) or "heat"
    if stated and unit and heading.unit and not unit.per:
        # The option names the energy, and the heading may still say that it is per m2.
        stated = Unit(unit.symbols, _area_divided_by(heading.unit), unit.period)
    contents = {"kWh": (1.0, "")} | {
        measure: value for (fuel, measure), value in _HEATING_VALUES.items() if fuel == carrier or fuel in meanings
    }
    for measure, (kwh, wording) in contents.items():
        for is_intensity, target in ((False, measure), (True, f"{measure}/m2")):
            if stated and (factor := stated.factor(target)) and (is_intensity or "per area" not in meanings):
                if wording:
                    account.assume(f"{carrier} holds {wording}")
                return Meter(column, carrier, stated, factor * kwh, is_intensity, stated.period or heading.period)
    cause = f"is in {stated}, which does not say how much energy it is" if stated else "names no unit of energy"
    raise InputError(
        f"{place(table)}: {column!r} {cause}. End its heading with a unit, such as (kWh), (MMBtu), (GJ/m2) or, for "
        "gas, (m3); or give --heating-unit; or leave it out with --ignore."
    )


def _area_divided_by(unit: Unit) -> tuple[Symbol, ...]:
    if unit.per or not unit.factor("kWh/m2"):
        return tuple(symbol for symbol in unit.per if not symbol.unknown)
    return tuple(symbol for symbol in unit.symbols if symbol.length)


def _meanings(column: str) -> frozenset[str]:
    return _WORDS.meanings(read_heading(column).words)


def _carrier(meanings: frozenset[str], unit: Unit | None) -> str | None:
    if {"electricity", "heat"} <= meanings and "heat pump" not in meanings:
        return "electric heat"
    if carrier := next((carrier for carrier in CARRIERS if carrier in meanings), None):
        return carrier
    if "electricity" in meanings:
        return None
    if meanings & {"heat", "measured"}:
        return "heat"
    # Only gas is sold in these.
    return "gas" if unit and any(symbol.name in ("therms", "Dth") for symbol in unit.symbols) else None


def _metered_carrier(table: pd.DataFrame, column: str, account: TableAccount, unit_is_given: bool) -> str | None:
    """What the column meters, if its name and its cells look like a reading of heating."""
    heading = read_heading(column)
    reading, unit = _WORDS.read(heading.words), heading.unit
    is_energy = bool(unit and (unit.factor("kWh") or unit.factor("kWh/m2")))
    carrier = _carrier(reading.meanings, unit)
    is_no_reading = "no reading" in reading.meanings or any(sign in column for sign in _CURRENCIES)
    if is_no_reading or carrier is None or ("other use" in reading.meanings and "heat" not in reading.meanings):
        if is_energy and (carrier or "electricity" in reading.meanings):
            account.leave_out(column, "not taken as heating")
        return None
    if unit and any(unit.factor(other) for other in ("kW", "W/m2", "C", "fraction", "m2")):
        return None
    values = parse_numbers(table, column, small=True)
    if is_energy or (unit and unit.certain and values.any()):
        return carrier
    # With no unit, ones and zeros say whether there is gas, and unknown words may make it anything.
    is_flag = values.dropna().isin([0, 1]).all() and table[column].nunique() != 1
    is_plain = carrier != "heat" or unit_is_given or not reading.unknown
    return carrier if values.any() and not is_flag and is_plain else None


def _one_meter(table: pd.DataFrame, columns: Sequence[str], account: TableAccount, unit: Unit | None) -> Meter:
    """Of the columns of one carrier, the one for the whole year; the rest must say the same in other units."""
    whole = [c for c in columns if "part of a year" not in _meanings(c) and read_heading(c).period in (None, "year")]
    if not whole:
        raise InputError(
            f"{place(table)}: {listed(columns, 3)}: only part of a year. Give a year's total, "
            "or add up the parts by repeating --heating COLUMN."
        )
    first, *rest = (read_meter(table, column, account, unit) for column in whole)
    energy = parse_numbers(table, first.column) * first.kwh_per_unit
    for other in rest:
        other_energy = parse_numbers(table, other.column) * other.kwh_per_unit
        # Heating values and rounding differ by a few percent.
        agree = np.isclose(energy, other_energy, rtol=0.05, equal_nan=True)
        if other.is_intensity != first.is_intensity or agree.mean() < 0.99:
            raise InputError(
                f"{place(table)}: cannot tell which column is the measured heating (among {listed(whole)}). "
                "Give --heating COLUMN (repeat it to add meters)."
            )
        account.leave_out(other.column, f"the same as {first.column}")
    return first
