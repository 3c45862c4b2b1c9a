"""Moving a model to another climate: its location and the days for which its plant is sized."""

import re
from math import cos, hypot, radians
from pathlib import Path

from heatbench.base.errors import InputError, placed
from heatbench.templates.own.dictionary import field_key
from heatbench.templates.own.edits.fields import check_fields
from heatbench.templates.own.model import Item, Model, as_number, read_objects
from heatbench.templates.own.site.ground import set_ground_and_mains
from heatbench.weather.year import Site, Weather

DesignDays = list[list[str]]  # the fields of each

_DAY = "SizingPeriod:DesignDay"
_SEASONS = {"WINTERDESIGNDAY", "SUMMERDESIGNDAY"}
_DAY_TYPE = 3
_USUAL_CONDITIONS = ("Htg 99.6% Condns DB", "Clg .4% Condns DB=>MWB", "Clg .4% Condns WB=>MDB")
# A city's airports and its published design conditions lie within these of each other.
_SAME_SITE_KM = 50
_SAME_SITE_RISE_M = 150
_KM_PER_DEG = 111.2


def is_at(model: Model, site: Site) -> bool:
    for location in model.all("Site:Location"):
        north_deg = location.number("Latitude", 0) - site.latitude_deg
        east_deg = (location.number("Longitude", 0) - site.longitude_deg) * cos(radians(site.latitude_deg))
        rise_m = abs(location.number("Elevation", 0) - site.elevation_m)
        return _KM_PER_DEG * hypot(north_deg, east_deg) <= _SAME_SITE_KM and rise_m <= _SAME_SITE_RISE_M
    return False


def check_own_site(model: Model) -> None:
    if periods := model.all("SizingPeriod:WeatherFileConditionType"):
        raise InputError(
            f"{periods[0]} needs the EPW's typical and extreme periods, which heatbench does not pass on. "
            'Give its dates as SizingPeriod:WeatherFileDays, or set site = "climate".'
        )


def move(model: Model, weather: Weather, days: DesignDays, warming_k: float = 0) -> None:
    """`warming_k` is added to the design days; the weather has it already."""
    site = weather.site
    model.replace("Site:Location", "Site", site.latitude_deg, site.longitude_deg, site.utc_offset_h, site.elevation_m)
    model.remove(model.all("SizingPeriod:*"))
    for fields in days:
        day = model.add(_DAY, *fields)
        for field in ("Maximum Dry-Bulb Temperature", "Wetbulb or DewPoint at Maximum Dry-Bulb"):
            if warming_k and (value_c := as_number(day[field])) is not None:
                day[field] = value_c + warming_k
    set_ground_and_mains(model, weather.monthly_mean_c)


def days_of_ddy(path: Path, model: Model) -> DesignDays:
    """The days for the conditions that the model is sized to, else for the usual ones, else all.

    Empty unless the file has both a winter and a summer day in today's format.
    """
    days = [fields for kind, *fields in read_objects(path) if kind.upper() == _DAY.upper() and fields[_DAY_TYPE:]]
    own = {_condition(day.name) for day in model.all(_DAY)}
    known = {_condition(day[0]) for day in days}
    choices = [wanted for wanted in (own, set(map(field_key, _USUAL_CONDITIONS))) if wanted <= known] + [known]
    for wanted in choices:
        chosen = [day for day in days if _condition(day[0]) in wanted]
        if {day[_DAY_TYPE].upper() for day in chosen} >= _SEASONS:
            with placed(f"{path}: "):
                for day in chosen:
                    check_fields(Item(model.schemas[_DAY.upper()], day))
            return chosen
    return []


def days_of_weather(weather: Weather) -> DesignDays:
    """A winter day at the year's 0.4th percentile of temperature, and a summer day at its 99.6th."""
    from ladybug.epw import EPW

    epw = EPW.from_file_string(weather.epw_text)
    texts = (epw.approximate_design_day(season).to_idf() for season in ("WinterDesignDay", "SummerDesignDay"))
    return [[field.strip() for field in re.sub(r"!.*|;", "", text).split(",")[1:]] for text in texts]


def _condition(name: str) -> str:
    return field_key(re.split(r" Ann ", name, flags=re.IGNORECASE)[-1])
