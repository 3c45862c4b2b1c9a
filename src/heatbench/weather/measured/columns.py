"""Which columns of a table hold which weather, and their values in our units."""

from typing import NamedTuple

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.tables.account import TableAccount, listed
from heatbench.tables.columns import cell_place, numbers, parse_numbers
from heatbench.tables.names import Vocabulary
from heatbench.tables.reader import place
from heatbench.tables.units import read_heading


class _Measurand(NamedTuple):
    """The meaning that a heading must have, our unit, and the values that weather can have in it."""

    meaning: str
    unit: str
    low: float
    high: float


# A heading is the first of these whose meaning it has.
_MEASURANDS = {
    "dew_point_c": _Measurand("dew point", "C", -100, 45),
    "rh_pct": _Measurand("humidity", "%", 0, 110),
    "dry_bulb_c": _Measurand("temperature", "C", -90, 60),
    "dni_w_m2": _Measurand("direct normal", "W/m2", -50, 1500),
    "dhi_w_m2": _Measurand("diffuse", "W/m2", -50, 1500),
    "ghi_w_m2": _Measurand("sun", "W/m2", -50, 1600),
    "wind_direction_deg": _Measurand("direction", "degrees", 0, 360),
    "wind_speed_m_s": _Measurand("wind", "m/s", 0, 75),
    "latitude": _Measurand("latitude", "degrees", -90, 90),
    "longitude": _Measurand("longitude", "degrees", -180, 180),
}
_WORDS = Vocabulary(
    {
        "temperature": "temp, temperature, temperatur, temperatura, température, dry bulb, dbt, tdb, t, ta, tair, "
        "t2m, t 2m, oat, tout, tamb, outdoor, outside, 温度, 气温, 干球",
        "dew point": "dew, dew point, dewpt, dwpt, td, tdew, d2m, taupunkt, 露点",
        "humidity": "humidity, humid, hum, rh, rhum, relh, feuchte, luftfeuchte, humedad, 湿度",
        "sun": "ghi, global, glbl, solar, sun, radiation, rad, irradiance, irradiation, irad, shortwave, swdown, "
        "globalstrahlung, 辐射, 辐照",
        "direct normal": "dni, direct normal, beam normal, 法向",
        "diffuse": "dhi, diffuse, 散射",
        "wind": "wind, ws, wspd, wdsp, windgeschwindigkeit, 风速",
        "direction": "wind direction, wind dir, wd, wdir, windrichtung, 风向",
        "latitude": "latitude, lat, 纬度",
        "longitude": "longitude, lon, lng, 经度",
        "something else": "wet, soil, ground, surface, water, sky, feels, apparent, chill, index, indoor, inside, "
        "room, min, max, minimum, maximum, gust, infrared, longwave, thermal, direct, beam, net, uv, clear, "
        "extraterrestrial, duration, sunshine, zenith, azimuth, elevation, angle, flag, quality, qc, source, "
        "uncertainty, absolute, specific, ratio, 湿球, 室内",
    }
)
# A logger writes 0 for a sensor that it lacks. The sun has a check of its own, day by day.
_NEVER_ALWAYS_ZERO = ("dry_bulb_c", "dew_point_c", "rh_pct", "wind_speed_m_s")
_MISSING_CODES = (-9999, -999, -999.9, -99, -99.9, 999.9, 9999, 99999)


def read_columns(table: pd.DataFrame, account: TableAccount, step_h: float) -> pd.DataFrame:
    """A column for each quantity of `_MEASURANDS` that the table has, with NaN where a value is missing."""
    found: dict[str, list[str]] = {}
    for column in table:
        name = None if column in account.used else _quantity(column)
        if name is None or (given := parse_numbers(table, column, small=True).dropna()).empty:
            continue
        if name in _NEVER_ALWAYS_ZERO and not given.any():
            account.leave_out(column, "it is always 0")
        else:
            found.setdefault(name, []).append(column)
    if "dry_bulb_c" not in found:
        raise InputError(
            f"{place(table)}: no column holds the air temperature. Head one 'temperature (C)', or give an EPW file."
        )
    values = {}
    for name, columns in found.items():
        if len(columns) > 1:
            meaning = _MEASURANDS[name].meaning
            raise InputError(f"{place(table)}: {listed(columns)}: each could be the {meaning}. Keep one.")
        values[name] = _in_our_unit(table, columns[0], _MEASURANDS[name], account, step_h)
    return pd.DataFrame(values)


def _quantity(column: str) -> str | None:
    meanings = _WORDS.meanings(column)
    if "something else" in meanings:
        return None
    if meanings & {"sun", "wind", "diffuse", "direct normal"}:
        meanings -= {"temperature"}  # of "outdoor wind"
    return next((name for name, measurand in _MEASURANDS.items() if measurand.meaning in meanings), None)


def _in_our_unit(
    table: pd.DataFrame, column: str, measurand: _Measurand, account: TableAccount, step_h: float
) -> pd.Series:
    values, unit = numbers(table, column), read_heading(column).unit
    values = values.mask(values.isin(_MISSING_CODES))
    account.use(column, measurand.meaning)
    if measurand.unit == "%":
        values = 100 * values if values.max() <= measurand.high / 100 else values
    elif measurand.unit == "degrees":
        pass
    elif unit and unit.factor(measurand.unit):
        values = unit.convert(values, measurand.unit)
    elif unit and measurand.unit == "W/m2" and unit.factor("Wh/m2"):
        values = unit.convert(values, "Wh/m2") / step_h
    elif unit and unit.certain and str(unit) != "degrees":
        raise InputError(
            f"{place(table)}: {column}: the {measurand.meaning} cannot be in {unit}. Use {measurand.unit}."
        )
    else:
        account.assume(f"{column} is in {measurand.unit}")
    if (wrong := (values < measurand.low) | (values > measurand.high)).any():
        raise InputError(
            f"{cell_place(table, column, wrong)} is no {measurand.meaning} that weather has. Correct it, or end the "
            "heading with its unit, such as (F) or (km/h)."
        )
    return values
