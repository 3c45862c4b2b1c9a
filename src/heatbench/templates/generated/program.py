"""A building's use as honeybee loads, schedules and ideal plant."""

from collections.abc import Callable
from datetime import date, timedelta

from honeybee.altnumber import no_limit
from honeybee_energy.hvac.idealair import IdealAirSystem
from honeybee_energy.lib.scheduletypelimits import activity_level, fractional, temperature
from honeybee_energy.load.equipment import ElectricEquipment
from honeybee_energy.load.infiltration import Infiltration
from honeybee_energy.load.lighting import Lighting
from honeybee_energy.load.people import People
from honeybee_energy.load.setpoint import Setpoint
from honeybee_energy.load.ventilation import Ventilation
from honeybee_energy.programtype import ProgramType
from honeybee_energy.schedule.day import ScheduleDay
from honeybee_energy.schedule.rule import ScheduleRule
from honeybee_energy.schedule.ruleset import ScheduleRuleset
from honeybee_energy.schedule.typelimit import ScheduleTypeLimit
from ladybug.dt import Date

from heatbench.base.calendar import YEAR, parse_month_day
from heatbench.base.constants import L_PER_M3
from heatbench.building.description import Building, WeekProfile
from heatbench.building.gains import EQUIPMENT_RADIANT, LIGHTING_RADIANT, LIGHTING_VISIBLE, PEOPLE_RADIANT
from heatbench.templates.generated.plant import HEATING_AIR_C

# Out of season the set point drops out of reach, so the engine counts no unmet hours there.
_HEATING_OFF_C = -60


def program_type(building: Building) -> ProgramType:
    schedules = building.schedules
    return ProgramType(
        "Program",
        people=People(
            "People",
            1 / building.area_per_person_m2,
            _weekly("Occupancy", schedules.occupancy),
            ScheduleRuleset.from_constant_value("Activity", building.activity_w, activity_level),
            radiant_fraction=PEOPLE_RADIANT,
        ),
        lighting=Lighting(
            "Lights",
            building.lighting_w_m2,
            _weekly("Lighting", schedules.lighting),
            radiant_fraction=LIGHTING_RADIANT,
            visible_fraction=LIGHTING_VISIBLE,
        ),
        electric_equipment=ElectricEquipment(
            "Appliances",
            building.equipment_w_m2,
            _weekly("Equipment", schedules.equipment),
            radiant_fraction=EQUIPMENT_RADIANT,
        ),
        infiltration=Infiltration("Leakage", building.infiltration_l_s_m2 / L_PER_M3),
        ventilation=Ventilation(
            "Outdoor air",
            flow_per_person=building.outdoor_air_l_s_person / L_PER_M3,
            flow_per_area=building.outdoor_air_l_s_m2 / L_PER_M3,
            schedule=_weekly("Ventilation", schedules.outdoor_air),
        ),
        setpoint=Setpoint(
            "Thermostat",
            _heating_schedule(building),
            _thermostat("Cooling", building, building.cooling_setback_c, building.cooling_setpoint_c),
        ),
    )


def ideal_plant(heat_recovery_fraction: float = 0) -> IdealAirSystem:
    """Heating and cooling without limit, so that nothing needs sizing."""
    return IdealAirSystem(
        "Ideal plant",
        economizer_type="NoEconomizer",
        sensible_heat_recovery=heat_recovery_fraction,
        heating_air_temperature=HEATING_AIR_C,
        heating_limit=no_limit,
        cooling_limit=no_limit,
    )


def _weekly(
    name: str, profile: WeekProfile, limits: ScheduleTypeLimit = fractional, value_of: Callable[[float], float] = float
) -> ScheduleRuleset:
    weekday, weekend = (
        ScheduleDay.from_values_at_timestep(f"{name} {kind}", [value_of(share) for share in shares])
        for kind, shares in (("weekday", profile.weekday), ("weekend", profile.weekend))
    )
    return ScheduleRuleset(name, weekday, [ScheduleRule(weekend, apply_saturday=True, apply_sunday=True)], limits)


def _thermostat(name: str, building: Building, setback_c: float, setpoint_c: float) -> ScheduleRuleset:
    profile = building.schedules.thermostat
    return _weekly(name, profile, temperature, lambda share: round(setback_c + share * (setpoint_c - setback_c), 6))


def _heating_schedule(building: Building) -> ScheduleRuleset:
    schedule = _thermostat("Heating", building, building.heating_setback_c, building.heating_setpoint_c)
    off = ScheduleDay("Heating off", [_HEATING_OFF_C])
    for first, last in _days_without_heating(building):
        rule = ScheduleRule(off, start_date=Date(first.month, first.day), end_date=Date(last.month, last.day))
        rule.apply_all = True
        schedule.add_rule(rule)
    return schedule


def _days_without_heating(building: Building) -> list[tuple[date, date]]:
    start, end = parse_month_day(building.heating_start), parse_month_day(building.heating_end)
    before_start, after_end = start - timedelta(days=1), end + timedelta(days=1)
    if start > end:
        spans = [(after_end, before_start)]
    else:
        spans = [(date(YEAR, 1, 1), before_start), (after_end, date(YEAR, 12, 31))]
    return [(first, last) for first, last in spans if first <= last]
