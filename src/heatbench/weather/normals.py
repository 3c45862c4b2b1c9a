"""Monthly normals, as a user gives them for a place that has no weather file."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from heatbench.base.records import Record
from heatbench.weather.year import Site


def _months(low: float, high: float, *, one_for_all: bool) -> BeforeValidator:
    def check(values: Any) -> Any:
        months = [values] * 12 if one_for_all and isinstance(values, int | float) else values
        if not isinstance(months, list | tuple) or len(months) != 12:
            raise ValueError("not 12 values. Give a list from January to December, with decimal points.")
        for month, value in enumerate(months, 1):
            if not isinstance(value, int | float) or not low <= value <= high:
                raise ValueError(
                    f"month {month}: {value!r} is not a number between {low:g} and {high:g}. Check its unit."
                )
        return months

    return BeforeValidator(check)


class Normals(Record):
    """Twelve values each, from January. `ghi_kwh_m2` is the month's total of sun on level ground.

    `daily_range_k` is the mean daily maximum less the mean daily minimum, and `daily_sd_k` the standard
    deviation of the daily means. The optional ones may be one number for all months.
    """

    latitude_deg: float
    longitude_deg: float
    utc_offset_h: float
    elevation_m: float = 0
    mean_c: Annotated[tuple[float, ...], _months(-70, 45, one_for_all=False)]
    ghi_kwh_m2: Annotated[tuple[float, ...], _months(0, 400, one_for_all=False)]
    daily_range_k: Annotated[tuple[float, ...], _months(0.5, 30, one_for_all=True)] | None = None
    daily_sd_k: Annotated[tuple[float, ...], _months(0.1, 10, one_for_all=True)] | None = None
    rh_pct: Annotated[tuple[float, ...], _months(5, 100, one_for_all=True)] = (70.0,) * 12
    wind_speed_m_s: Annotated[tuple[float, ...], _months(0, 20, one_for_all=True)] = (3.5,) * 12

    def site(self, name: str = "monthly normals") -> Site:
        return Site(name, self.latitude_deg, self.longitude_deg, self.utc_offset_h, self.elevation_m)

    @model_validator(mode="after")
    def _site_can_exist(self) -> Self:
        self.site()
        return self
