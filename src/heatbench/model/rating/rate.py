"""Each building's benchmark, range and percentile among its peers."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike
from heatbench.model.rating import measured_peers
from heatbench.model.rating.described import Description, described, read_climates
from heatbench.model.rating.metered import MeteredHeat, electricity_kwh_m2, read_meters, services, typical_year_factor
from heatbench.model.rating.options import RatingOptions
from heatbench.model.rating.outcome import (
    BENCHMARK,
    BENCHMARK_COLUMNS,
    CAUTION,
    MEASURED,
    PEERS,
    PERCENTILE,
    RATED,
    REASON,
    SIMULATED,
    SIMULATED_PERCENTILE,
    among_peers,
    summary,
)
from heatbench.model.rating.rows import building_numbers, coordinate_columns, metered_years, refuse_bills, year_column
from heatbench.model.rating.screening import flag_electric_heating, reject_impossible
from heatbench.model.rating.sheet import Sheet
from heatbench.model.rating.simulator import HOT_WATER, US_ZONES, USUAL_YEAR_BUILT, Simulator
from heatbench.model.surrogate.heating_model import OUTSIDE, HeatingModel
from heatbench.tables.columns import parse_numbers
from heatbench.tables.names import name_key
from heatbench.tables.reader import place

MOST_BUILDINGS = 1_000_000


def rate(
    table: pd.DataFrame,
    model: HeatingModel,
    options: RatingOptions,
    level: float,
    weather_dirs: Sequence[PathLike],
    relative_to: Path,
) -> tuple[pd.DataFrame, list[str]]:
    """The columns to add to the table, and an account of how it was read and what came out."""
    if not 0 < len(table) <= MOST_BUILDINGS:
        raise InputError(f"{place(table)}: {len(table):,} rows. Give 1 to {MOST_BUILDINGS:,} buildings.")
    if options.peers not in (None, MEASURED, SIMULATED):
        raise InputError(
            f"--peers: {options.peers!r} is neither {MEASURED} nor {SIMULATED}. Give one, or leave it out."
        )
    sheet = Sheet(table, options.ignore or ())
    description = described(sheet, options, model.domain)
    climates = read_climates(sheet, description.inputs, model, weather_dirs, relative_to)
    simulator = Simulator(model, level, climates)
    is_envelope_given = description.inputs.reindex(columns=["envelope"])["envelope"].notna()
    inputs = simulator.localised(description.inputs, description.year_built)
    resolved = simulator.resolved(sheet, inputs)
    if "envelope" in inputs and "envelope" in resolved:
        inputs["envelope"] = resolved["envelope"].reindex(table.index).where(inputs["envelope"].notna())
    buildings, area_m2 = inputs.loc[resolved.index], description.metered_area_m2

    gives_fuel = "fuel" in model.heating_basis
    readings = read_meters(sheet, options, area_m2, gives_fuel)
    electricity = electricity_kwh_m2(sheet, options, area_m2)
    typical_hdd_k_d = pd.Series(inputs.get("climate"), index=table.index).map(simulator.hdd_k_d).astype(float)
    heat = readings.heat_kwh_m2 * typical_year_factor(sheet, options, typical_hdd_k_d)
    refuse_bills(sheet, area_m2)
    reject_impossible(sheet, readings, electricity)
    heat = heat.where(sheet.reasons == "")
    sheet.require_a_row()

    hot_water = resolved[HOT_WATER].reindex(table.index)
    served = services(sheet, options, readings, hot_water, simulator.zones_of(inputs).isin(US_ZONES), gives_fuel)
    own = simulator.predict(buildings)
    space_heating = simulator.peer_heating(buildings, resolved, own, is_envelope_given[buildings.index])
    simulated = pd.concat(among_peers(served.at_the_meter(part), heat, level) for part in space_heating)
    own_benchmark = simulated[BENCHMARK].reindex(table.index).where(description.has_program)
    doubts = flag_electric_heating(sheet, readings, electricity, own_benchmark)

    facts = _facts(sheet, description, buildings, readings)
    facts = facts.assign(electricity_kwh_m2=electricity, simulated_kwh_m2=simulated[BENCHMARK])
    measured = _among_measured(sheet, options, facts, heat.where(sheet.reasons == ""), level)
    is_measured = table.index.to_series().isin(measured.index)
    _reject_unknown_types(sheet, description, is_measured, simulator)
    if not description.has_program[heat.notna()].any():
        sheet.require_a_row()
    doubts.reject_among_simulated(sheet, is_measured)
    simulated = simulated.reindex(table.index).where(description.has_program, axis="index")

    is_rated = sheet.reasons == ""
    added = simulated.mask(is_measured, measured.reindex(table.index), axis="index")
    has_peers = added[BENCHMARK].notna()
    added.insert(0, RATED, heat)
    added[PERCENTILE] = added[PERCENTILE].where(is_rated)
    texts = {
        PEERS: is_measured.map({True: MEASURED, False: SIMULATED}).where(has_peers),
        "rated_as": simulator.rated_as(buildings).where(description.has_program, description.property_type),
        OUTSIDE: own[OUTSIDE],
    }
    added[SIMULATED_PERCENTILE] = simulated[PERCENTILE].where(is_rated & ~doubts.is_mostly_electric)
    for name, text in texts.items():
        added[name] = text.reindex(table.index).where(has_peers).fillna("").astype("str")
    added[CAUTION], added[REASON] = doubts.cautions(sheet).astype("str"), sheet.reasons.astype("str")
    _note_envelopes(sheet, description, simulator, buildings, is_envelope_given, is_measured.any())
    return added, [*sheet.account.lines(), *summary(added, simulated[BENCHMARK], level)]


def _facts(sheet: Sheet, description: Description, buildings: pd.DataFrame, readings: MeteredHeat) -> pd.DataFrame:
    """What the table says of each building, but for its heating: the columns that `measured_peers` reads."""
    facts = buildings.reindex(columns=["climate", "function", "floor_area_m2", "storeys"])
    types = description.property_type.map(name_key, na_action="ignore")
    networks = [meter for meter in readings.meters if meter.carrier in ("steam", "district heat")]
    return facts.assign(
        function=facts["function"].where(description.has_program, types),
        property_type=types,
        program=facts["function"].where(description.has_program, ""),
        year_built=description.year_built,
        has_district_heat=readings.rows_with(networks),
        metered_year=metered_years(sheet),
        **{name: parse_numbers(sheet.table, column) for name, column in coordinate_columns(sheet).items()},
    )


def _among_measured(
    sheet: Sheet, options: RatingOptions, facts: pd.DataFrame, heat_kwh_m2: pd.Series, level: float
) -> pd.DataFrame:
    """The comparison of those rows that the table has enough buildings for."""
    parts = []
    if options.peers != SIMULATED:
        lasting = facts[["climate", "floor_area_m2", "year_built"]].reindex(sheet.table.index)
        facts = facts.assign(building=building_numbers(sheet, lasting))
        parts = [among_peers(part, heat_kwh_m2, level) for part in measured_peers.peer_heating(facts, heat_kwh_m2)]
    if parts:
        if column := year_column(sheet):
            sheet.account.use(column, "the metered year")
        if measured_peers.is_located(facts):
            for name, column in coordinate_columns(sheet).items():
                sheet.account.use(column, name)
        return pd.concat(parts)
    if options.peers == MEASURED:
        raise InputError(
            f"{place(sheet.table)}: measured peers take {measured_peers.FEWEST_BUILDINGS} buildings with heating, and "
            f"{measured_peers.FEWEST_ALIKE} of one function. Add rows, or leave out --peers."
        )
    return pd.DataFrame(columns=[*BENCHMARK_COLUMNS, PERCENTILE], dtype=float)


def _reject_unknown_types(sheet: Sheet, description: Description, is_measured: pd.Series, simulator: Simulator) -> None:
    domain = simulator.model.domain
    known = domain.full_catalog.programs if domain.full_catalog else domain.levels.get("function", [])
    reason = (
        "The type '" + description.property_type.fillna("").str[:40] + "' is like no program, and has no "
        f"measured peers. Map it with --function-map to one of {', '.join(known)}."
    )
    sheet.reject(~description.has_program & ~is_measured, reason)


def _note_envelopes(
    sheet: Sheet,
    description: Description,
    simulator: Simulator,
    buildings: pd.DataFrame,
    is_envelope_given: pd.Series,
    has_measured_peers: bool,
) -> None:
    for assumption in simulator.assumptions(buildings):
        sheet.account.assume(assumption)
    is_local = buildings.reindex(columns=["envelope"])["envelope"].notna() & ~is_envelope_given[buildings.index]
    if is_local.any():
        sheet.account.assume("the envelope of the climate's zone and the year built (choose with --envelope)")
    if (is_local & description.year_built[buildings.index].isna()).any():
        sheet.account.assume(f"built in {USUAL_YEAR_BUILT} where no year is given (set it with --year-built)")
    if (column := description.year_column) and not (is_local.any() or description.has_family or has_measured_peers):
        del sheet.account.used[column]
        sheet.account.leave_out(column, "it counts with a family of envelopes, such as --envelope cold")
