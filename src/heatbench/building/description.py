"""Every input of a generated building, with its unit and its limits."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from heatbench.base.records import MonthDay, Record, between

SMALLEST_BOX_M2 = 20
SMALLEST_FOOTPRINT_M2 = 9
# Surveys cut buildings at the edges of their tiles, and the pieces are features too.
SMALLEST_SURVEYED_M2 = 1

SHAPES = ("rectangle", "L", "U", "courtyard")
FACADE_WWR_NAMES = ("wwr_south", "wwr_east", "wwr_north", "wwr_west")
# A table of buildings may lack these two sets of inputs, or leave them empty.
SHAPE_NAMES = ("shape", *FACADE_WWR_NAMES, "overhang_m")
SITE_NAMES = ("footprint_wkt", "neighbours_wkt")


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
    """A building with every input resolved. `resolve_building` makes one from the inputs that a user gave."""

    function: Annotated[str, Field(description="the program that gives the defaults for use")]
    envelope: Annotated[str, Field(description="the preset that gives the defaults for the envelope")]
    floor_area_m2: Annotated[float, between(SMALLEST_BOX_M2, 1_000_000, "floor area of all storeys")]
    storeys: Annotated[int, between(1, 150, "storeys, all above ground; by default they follow from the area")]
    aspect_ratio: Annotated[float, between(0.1, 10, "east-west length over north-south depth, unturned")]
    orientation_deg: Annotated[float, between(-360, 360, "clockwise turn of the building")]
    perimeter_depth_m: Annotated[float, between(2, 10, "depth of the perimeter zones")]
    wwr: Annotated[float, between(0, 0.95, "window-to-wall ratio of every facade that has none of its own")]
    activity_w: Annotated[float, between(40, 500, "metabolic heat per person")]
    heat_recovery_fraction: Annotated[float, between(0, 0.95, "sensible heat recovered for outdoor air")]
    heating_start: Annotated[MonthDay, Field(description="first day of the heating season, as MM-DD")]
    heating_end: Annotated[MonthDay, Field(description="last day of the heating season, as MM-DD")]
    shape: Annotated[
        Literal["rectangle", "L", "U", "courtyard"], Field(description="the plan: rectangle, L, U or courtyard")
    ] = "rectangle"
    wwr_south: Annotated[float | None, between(0, 0.95, "window ratio of the unturned south facade")] = None
    wwr_east: Annotated[float | None, between(0, 0.95, "window ratio of the unturned east facade")] = None
    wwr_north: Annotated[float | None, between(0, 0.95, "window ratio of the unturned north facade")] = None
    wwr_west: Annotated[float | None, between(0, 0.95, "window ratio of the unturned west facade")] = None
    overhang_m: Annotated[float, between(0, 5, "depth of the overhang at the head of every window")] = 0.0
    # `building.footprints.outlines` reads and writes these two.
    footprint_wkt: Annotated[str, Field(description="the outline in metres, in place of a shape")] = ""
    neighbours_wkt: Annotated[str, Field(description="the walls that touch or shade that outline")] = ""

    @field_validator("shape", mode="before")
    @classmethod
    def _in_any_letter_case(cls, shape: Any) -> Any:
        return next((known for known in SHAPES if known.casefold() == str(shape).strip().casefold()), shape)

    @model_validator(mode="after")
    def _is_buildable(self) -> Self:
        if self.neighbours_wkt and not self.footprint_wkt:
            raise ValueError("neighbours_wkt places walls round a footprint_wkt. Give both, or neither.")
        if not self.footprint_wkt and self.floor_area_m2 / self.storeys < SMALLEST_FOOTPRINT_M2:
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
        as_in_a_plain_box = PLAIN_BOX.keys() - self.departures().keys()
        return self.model_dump_json(exclude={"function", "envelope", *as_in_a_plain_box})

    @property
    def is_plain_box(self) -> bool:
        return not self.departures()

    def departures(self) -> dict[str, Any]:
        """The inputs by which this is not a free-standing box with one window ratio."""
        return {name: value for name, plain in PLAIN_BOX.items() if (value := getattr(self, name)) != plain}

    def inputs(self) -> dict[str, Any]:
        """The values that a table row holds. The schedules follow from `function`."""
        return {name: getattr(self, name) for name in INPUT_NAMES} | self.departures()


class SurveyedBuilding(Building):
    floor_area_m2: Annotated[float, between(SMALLEST_SURVEYED_M2, 1_000_000, "floor area of all storeys")]


def facade_wwrs(building: Building) -> tuple[float, ...]:
    """South, east, north and west."""
    ratios = (getattr(building, name) for name in FACADE_WWR_NAMES)
    return tuple(building.wwr if ratio is None else ratio for ratio in ratios)


_FIRST_NAMES = ("function", "floor_area_m2", "wwr", "activity_w", "storeys", "envelope")
PLAIN_BOX = {name: Building.model_fields[name].default for name in (*SHAPE_NAMES, *SITE_NAMES)}
# Every row of resolved inputs has these.
INPUT_NAMES = tuple(
    name for name in dict.fromkeys((*_FIRST_NAMES, *Building.model_fields)) if name not in ("schedules", *PLAIN_BOX)
)
FACTOR_NAMES = (*INPUT_NAMES, *SHAPE_NAMES)
