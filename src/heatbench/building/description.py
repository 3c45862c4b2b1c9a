"""Every input of a generated building, with its unit and its limits."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from heatbench.base.records import MonthDay, Record, between

SMALLEST_FOOTPRINT_M2 = 9


DayProfile = Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], Field(min_length=24, max_length=24)]


class WeekProfile(Record):
    """Fractions for the hours that start at 0:00 to 23:00."""

    weekday: DayProfile
    weekend: DayProfile


class Schedules(Record):
    occupancy: WeekProfile
    lighting: WeekProfile
    equipment: WeekProfile
    outdoor_air: WeekProfile
    # 0 holds the setback and 1 the set point; values between ramp from one to the other.
    thermostat: WeekProfile


class Envelope(Record):
    wall_u_w_m2k: Annotated[float, between(0.08, 3, "wall U-value, air to air")]
    roof_u_w_m2k: Annotated[float, between(0.08, 3, "roof U-value, air to air")]
    slab_insulation_m2k_w: Annotated[float, between(0, 10, "resistance of the insulation under the slab")]
    window_u_w_m2k: Annotated[float, between(0.5, 6.5, "window U-value, frame included")]
    window_shgc: Annotated[float, between(0.1, 0.85, "window solar heat gain coefficient")]
    infiltration_l_s_m2: Annotated[float, between(0, 5, "constant leakage per m2 of wall, window and roof")]


class Program(Record):
    """How a building is used."""

    storey_height_m: Annotated[float, between(2.4, 10, "floor-to-floor height")]
    area_per_person_m2: Annotated[float, between(1, 1000, "floor area per person at full occupancy")]
    lighting_w_m2: Annotated[float, between(0, 50, "peak lighting power")]
    equipment_w_m2: Annotated[float, between(0, 100, "peak equipment power")]
    outdoor_air_l_s_person: Annotated[float, between(0, 50, "outdoor air per person at full occupancy")]
    outdoor_air_l_s_m2: Annotated[float, between(0, 10, "further outdoor air per m2 of floor")]
    heating_setpoint_c: Annotated[float, between(5, 28, "heating set point")]
    heating_setback_c: Annotated[float, between(0, 28, "heating set point out of hours")]
    cooling_setpoint_c: Annotated[float, between(18, 40, "cooling set point")]
    cooling_setback_c: Annotated[float, between(18, 50, "cooling set point out of hours")]
    schedules: Schedules


class Building(Program, Envelope):
    """A box with every input resolved. `resolve_building` makes one from the inputs that a user gave."""

    function: Annotated[str, Field(description="the program that gives the defaults for use")]
    envelope: Annotated[str, Field(description="the preset that gives the defaults for the envelope")]
    floor_area_m2: Annotated[float, between(20, 1_000_000, "floor area of all storeys")]
    storeys: Annotated[int, between(1, 150, "storeys, all above ground; by default they follow from the area")]
    aspect_ratio: Annotated[float, between(0.1, 10, "east-west length over north-south depth, unturned")]
    orientation_deg: Annotated[float, between(-360, 360, "clockwise turn of the building")]
    perimeter_depth_m: Annotated[float, between(2, 10, "depth of the perimeter zones")]
    wwr: Annotated[float, between(0, 0.95, "window-to-wall ratio of every facade")]
    activity_w: Annotated[float, between(40, 500, "metabolic heat per person")]
    heat_recovery_fraction: Annotated[float, between(0, 0.95, "sensible heat recovered for outdoor air")]
    heating_start: Annotated[MonthDay, Field(description="first day of the heating season, as MM-DD")]
    heating_end: Annotated[MonthDay, Field(description="last day of the heating season, as MM-DD")]

    @model_validator(mode="after")
    def _is_buildable(self) -> Self:
        if self.floor_area_m2 / self.storeys < SMALLEST_FOOTPRINT_M2:
            raise ValueError(
                f"{self.storeys} storeys leave under {SMALLEST_FOOTPRINT_M2} m2 each of "
                f"floor_area_m2 = {self.floor_area_m2:g}. Use fewer storeys or a larger area."
            )
        if self.heating_setpoint_c > self.cooling_setpoint_c:
            raise ValueError(
                f"heating_setpoint_c = {self.heating_setpoint_c:g} is above cooling_setpoint_c = "
                f"{self.cooling_setpoint_c:g}. Lower the first or raise the second."
            )
        if self.heating_setback_c > self.heating_setpoint_c:
            raise ValueError("heating_setback_c is above heating_setpoint_c. Lower the setback.")
        if self.cooling_setback_c < self.cooling_setpoint_c:
            raise ValueError("cooling_setback_c is below cooling_setpoint_c. Raise the setback.")
        return self

    @property
    def content(self) -> str:
        """All that decides a simulation, without the names of the program and the envelope."""
        return self.model_dump_json(exclude={"function", "envelope"})

    def inputs(self) -> dict[str, Any]:
        """The values that a table row holds. The schedules follow from `function`."""
        return {name: getattr(self, name) for name in INPUT_NAMES}


_FIRST_NAMES = ("function", "floor_area_m2", "wwr", "activity_w", "storeys", "envelope")
INPUT_NAMES = tuple(name for name in dict.fromkeys((*_FIRST_NAMES, *Building.model_fields)) if name != "schedules")
