"""Meter readings, in any unit, as heat per m2 in the climate's typical year, and what that heat serves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.keywords import as_list
from heatbench.building.meters import Meter, find_electricity, find_meters, given_unit, named_columns, read_meter
from heatbench.building.plant import DISTRIBUTION_EFFICIENCY, usual_efficiency
from heatbench.model.rating.options import RatingOptions
from heatbench.model.rating.peers import Services
from heatbench.model.rating.sheet import Sheet
from heatbench.tables.columns import in_unit, parse_numbers, require_column
from heatbench.tables.reader import place
from heatbench.tables.units import read_heading

_HIGHEST_EFFICIENCY = 8
_EFFICIENCY_COLUMNS = ("plant_efficiency", "efficiency", "boiler efficiency", "heating efficiency", "cop", "scop")
_PERIODS_IN_A_YEAR = {"quarter": 4, "month": 12}
# Degree days in F d are 1.8 times those in K d, and no real year differs from the typical one by half.
_LARGEST_DEGREE_DAY_RATIO = 1.5


@dataclass(frozen=True)
class MeteredHeat:
    # The sum over the meters, each times its plant's efficiency. An empty meter adds nothing.
    heat_kwh_m2: pd.Series
    meters: list[Meter]
    # A column for each meter: whether it read anything.
    in_use: pd.DataFrame

    def rows_with(self, meters: list[Meter]) -> pd.Series:
        return self.in_use[[meter.column for meter in meters]].any(axis="columns")


def read_meters(sheet: Sheet, options: RatingOptions, area_m2: pd.Series, model_gives_fuel: bool) -> MeteredHeat:
    meters = _meters(sheet, options)
    efficiencies = as_list(options.efficiency) or [None]
    if len(efficiencies) not in (1, len(meters)):
        raise InputError(f"--efficiency: give it once, or once for each of {', '.join(m.column for m in meters)}.")
    parts = []
    for meter, efficiency in zip(meters, efficiencies * (len(meters) // len(efficiencies)), strict=True):
        reading = sheet.numbers(meter.column)
        sheet.reject_cells(reading < 0, meter.column, "is negative.")
        share = _efficiency(sheet, efficiency)
        if meter.carrier == "heat pump":
            reason = f"{meter.column} needs the heat pump's seasonal COP. Give --efficiency, or 1 if it is heat."
            sheet.reject(share.isna() & (reading > 0), reason)
        usual = 1.0 if model_gives_fuel else usual_efficiency(meter.carrier) or 1.0
        if share.isna().any() and usual != 1:
            sheet.account.assume(f"efficiency {usual} for fuel (set it with --efficiency)")
        share = share.fillna(usual)
        parts.append(reading * meter.kwh_per_unit * share / (1 if meter.is_intensity else area_m2))
        shown = f"efficiency {share.iloc[0]:g}" if share.nunique() == 1 else "each row's efficiency"
        sheet.account.use(meter.column, f"{meter.carrier} in {meter.unit}, at {shown}")
    each = pd.concat(parts, axis="columns", keys=[meter.column for meter in meters])
    return MeteredHeat(each.sum(axis="columns", min_count=1), meters, each > 0)


def electricity_kwh_m2(sheet: Sheet, options: RatingOptions, area_m2: pd.Series) -> pd.Series:
    """Electricity for all uses, with NaN where it is not known. It is not heating, so a bad cell rejects no row."""
    account = sheet.account
    if options.electricity:
        meter: Meter | None = read_meter(sheet.table, require_column(sheet.table, options.electricity), account)
    else:
        free = [column for column in sheet.table if column not in account.used and column not in sheet.ignored]
        meter = find_electricity(sheet.table, free)
    if meter is None:
        return pd.Series(np.nan, index=area_m2.index)
    account.use(meter.column, f"electricity in {meter.unit}, not counted as heating")
    reading = parse_numbers(sheet.table, meter.column)
    return reading.where(reading > 0) * meter.kwh_per_unit / (1 if meter.is_intensity else area_m2)


def typical_year_factor(sheet: Sheet, options: RatingOptions, typical_hdd_k_d: pd.Series) -> pd.Series:
    """What scales the metered year's heating to the climate's typical year."""
    metered = sheet.number_or_column(options.metered_hdd_k_d, "--metered-hdd-k-d", "metered_hdd_k_d")
    if metered.isna().all():
        sheet.account.assume("a typical metered year (set it with --metered-hdd-k-d)")
        return pd.Series(1.0, index=metered.index)
    factor = typical_hdd_k_d / metered
    sheet.reject(
        metered.notna() & ~factor.between(1 / _LARGEST_DEGREE_DAY_RATIO, _LARGEST_DEGREE_DAY_RATIO),
        "metered_hdd_k_d is far from the climate's " + typical_hdd_k_d.map("{:.0f}".format) + " K d. "
        "Give it in K d to base 18.3 C: divide F d by 1.8.",
    )
    sheet.account.assume(f"heating follows degree days, in {metered.count():,} rows")
    return factor.fillna(1.0)


def services(
    sheet: Sheet,
    options: RatingOptions,
    readings: MeteredHeat,
    hot_water_kwh_m2: pd.Series,
    is_outside_china: pd.Series,
    model_gives_fuel: bool,
) -> Services:
    """A column of heat is taken as space heating in the rooms. A row with no reading counts as having every meter."""
    has_none = ~readings.rows_with(readings.meters)
    has_plant, has_hot_water = (pd.Series(False, index=has_none.index) for _ in range(2))
    for meter in readings.meters:
        rows = readings.rows_with([meter]) | has_none
        if meter.carrier not in ("heat", "electric heat") and not model_gives_fuel:
            has_plant |= rows
        if meter.serves_whole_building:
            # Chinese heat networks run only in winter, and serve no taps.
            has_hot_water |= rows & is_outside_china if meter.carrier == "district heat" else rows
    if options.hot_water is not None:
        has_hot_water[:] = options.hot_water
    elif (hot_water_kwh_m2[has_hot_water] > 0).any():
        sheet.account.assume("the meters also count hot water (if not, give --no-hot-water)")
    if has_plant.any():
        sheet.account.assume(f"pipes and controls bring {DISTRIBUTION_EFFICIENCY} of the plant's heat to use")
    return Services(hot_water_kwh_m2.where(has_hot_water, 0), has_plant * (1 / DISTRIBUTION_EFFICIENCY - 1))


def _meters(sheet: Sheet, options: RatingOptions) -> list[Meter]:
    unit = given_unit(options.heating_unit)
    if columns := named_columns(sheet.table, options.heating):
        meters = [read_meter(sheet.table, column, sheet.account, unit) for column in columns]
    else:
        meters = find_meters(sheet.table, sheet.account, unit)
    for meter in meters:
        alike = sum(other.period == meter.period for other in meters)
        if meter.period not in (None, "year") and alike != _PERIODS_IN_A_YEAR.get(str(meter.period)):
            raise InputError(
                f"{place(sheet.table)}: {meter.column} is for a {meter.period}, and a benchmark is for a year. "
                "Give each building's total for a whole year."
            )
    return meters


def _efficiency(sheet: Sheet, given: object) -> pd.Series:
    """Heat delivered per unit metered, with NaN where nothing says."""
    share = sheet.number_or_column(given, "--efficiency", *_EFFICIENCY_COLUMNS)
    if (column := sheet.source(given, *_EFFICIENCY_COLUMNS)) and (unit := read_heading(column).unit):
        share = in_unit(sheet.table, column, share, unit, "fraction") if unit.factor("fraction") else share
    wrong = (share <= 0) | (share > _HIGHEST_EFFICIENCY)
    cause = f"is not above 0 and at most {_HIGHEST_EFFICIENCY}. For 85 %, write 0.85."
    if given is not None and wrong.all():
        raise InputError(f"--efficiency: {given} {cause}")
    sheet.reject(wrong, f"The efficiency {cause}")
    return share
