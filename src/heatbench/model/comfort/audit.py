"""The comfort audit of "Data analysis and interpretable machine learning for HVAC predictive control"."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field

from heatbench.base.errors import InputError
from heatbench.model.comfort.advice import RESOLUTION_K, advise, pct, recommended_c, running
from heatbench.model.forecast.series import Room

PMV_LIMIT = 0.5
# The set points of least energy use in the paper's Table 3, which it takes from EN 15251.
EFFICIENT_HEATING_C, EFFICIENT_COOLING_C = 20.0, 26.0

_CANDIDATES_C = np.arange(-10, 40, RESOLUTION_K)
_SHIFTS_K = sorted(np.arange(-10, 10.1, RESOLUTION_K), key=abs)


class Conditions(BaseModel, frozen=True, extra="forbid"):
    """What PMV needs besides the temperature. The paper states only the humidity range;
    the other defaults are our assumptions, under which its two comfort bands come out."""

    activity_met: float = Field(1.15, ge=0.8, le=4)
    clothing_clo: float = Field(0.82, ge=0, le=2)
    air_speed_m_s: float = Field(0.1, ge=0, le=1)
    rh_low_pct: float = Field(30, ge=0, le=100)
    rh_high_pct: float = Field(70, ge=0, le=100)

    def pmv(self, room_c: ArrayLike, rh_pct: ArrayLike) -> np.ndarray:
        """Fanger's predicted mean vote (ISO 7730), with the surfaces at the air's temperature.

        It takes the air speed relative to the moving body: v + 0.3 (met - 1) m/s above 1 met.
        """
        from pythermalcomfort.environment import v_relative
        from pythermalcomfort.models import pmv_ppd_iso

        air_c = np.asarray(room_c, dtype=float)
        vote = pmv_ppd_iso(
            tdb=air_c,
            tr=air_c,
            vr=float(v_relative(self.air_speed_m_s, self.activity_met)),
            rh=np.asarray(rh_pct, dtype=float),
            met=self.activity_met,
            clo=self.clothing_clo,
            limit_inputs=False,
            round_output=False,
        )
        return np.asarray(vote.pmv)


@dataclass(frozen=True)
class ComfortAudit:
    """`band_c` is comfortable at every humidity in the range, and `extended_band_c` at some.

    `summary` has a row for each room and mode; `setpoints` is the paper's Table 3, and the pair that keeps
    a room in the band. `advice` has a row for each room and duty, from its own readings.
    """

    rooms: Sequence[Room]
    conditions: Conditions
    band_c: tuple[float, float]
    extended_band_c: tuple[float, float]
    summary: pd.DataFrame
    setpoints: pd.DataFrame
    advice: pd.DataFrame


def audit(rooms: Sequence[Room], conditions: Conditions) -> ComfortAudit:
    band_c, extended_band_c = comfort_bands(conditions)
    rows, advice = [], []
    for room in rooms:
        readings = _with_votes(room, conditions)
        advice += [asdict(each) for each in advise(room.name, readings, room.step, band_c)]
        for mode, chosen in modes(readings).items():
            hours = chosen.sum() * room.step / pd.Timedelta(hours=1)
            figures = _figures(readings[chosen], band_c, extended_band_c)
            rows.append({"room": room.name, "mode": mode, "hours": hours, **figures})
    setpoints = _setpoints(band_c, extended_band_c)
    return ComfortAudit(rooms, conditions, band_c, extended_band_c, pd.DataFrame(rows), setpoints, pd.DataFrame(advice))


def comfort_bands(conditions: Conditions) -> tuple[tuple[float, float], tuple[float, float]]:
    """The temperatures [C] at which PMV is within 0.5 at every humidity of the range, and at some."""
    if conditions.rh_low_pct > conditions.rh_high_pct:
        raise InputError("rh_low_pct is above rh_high_pct. Swap them.")
    dry, humid = (conditions.pmv(_CANDIDATES_C, rh) for rh in (conditions.rh_low_pct, conditions.rh_high_pct))
    always = _CANDIDATES_C[(dry >= -PMV_LIMIT) & (humid <= PMV_LIMIT)]
    sometimes = _CANDIDATES_C[(humid >= -PMV_LIMIT) & (dry <= PMV_LIMIT)]
    if not len(always):
        raise InputError(
            f"No temperature is comfortable at every humidity from {conditions.rh_low_pct:g} to "
            f"{conditions.rh_high_pct:g} %. Narrow that range, or check the clothing and the activity."
        )
    return (float(always[0]), float(always[-1])), (float(sometimes[0]), float(sometimes[-1]))


def measured(room: Room) -> pd.DataFrame:
    """The room's steps that have a temperature."""
    return room.readings[room.actual_c.notna()]


def modes(readings: pd.DataFrame) -> dict[str, pd.Series]:
    """The steps of each row of the audit. The first, which leads the report, is "on" where that is known."""
    chosen = {}
    if (on := running(readings)) is not None:
        chosen["on"] = on
    if "mode" in readings:
        chosen |= {mode: chosen["on"] & (readings["mode"] == mode) for mode in ("heating", "cooling")}
    if "occupied" in readings:
        chosen["occupied"] = readings["occupied"] > 0
    chosen["all"] = pd.Series(True, index=readings.index)
    return {mode: steps for mode, steps in chosen.items() if steps.any()}


def worst_day(readings: pd.DataFrame, band_c: tuple[float, float]) -> pd.DataFrame:
    """The day with the most degree hours outside the band, among the steps of the leading mode."""
    room_c = readings["room_c"][next(iter(modes(readings).values()))]
    outside_k = (room_c - room_c.clip(*band_c)).abs()
    day = outside_k.groupby(outside_k.index.tz_localize(None).normalize()).sum().idxmax()
    return readings[readings.index.tz_localize(None).normalize() == day]


def _with_votes(room: Room, conditions: Conditions) -> pd.DataFrame:
    readings = measured(room)
    votes = {
        "pmv_low": conditions.pmv(readings["room_c"], conditions.rh_low_pct),
        "pmv_high": conditions.pmv(readings["room_c"], conditions.rh_high_pct),
    }
    if "room_rh_pct" in readings and len(known := readings.dropna(subset="room_rh_pct")):
        votes["pmv"] = pd.Series(conditions.pmv(known["room_c"], known["room_rh_pct"]), index=known.index)
    return readings.assign(**votes)


def _figures(steps: pd.DataFrame, band_c: tuple[float, float], extended_c: tuple[float, float]) -> dict[str, float]:
    room_c = steps["room_c"]
    shifted_pct = {shift_k: pct((room_c + shift_k).between(*band_c)) for shift_k in _SHIFTS_K}
    best_shift_k = max(shifted_pct, key=lambda shift_k: shifted_pct[shift_k])
    votes = steps.get("pmv", pd.Series(dtype=float)).dropna()
    offset_k = (room_c - steps.get("setpoint_c", np.nan)).dropna()
    return {
        "mean_room_c": room_c.mean(),
        "in_band_pct": pct(room_c.between(*band_c)),
        "too_cold_pct": pct(room_c < band_c[0]),
        "too_warm_pct": pct(room_c > band_c[1]),
        "in_extended_band_pct": pct(room_c.between(*extended_c)),
        "pmv_low": steps["pmv_low"].mean(),
        "pmv_high": steps["pmv_high"].mean(),
        "pmv_measured": votes.mean(),
        "pmv_measured_in_band_pct": pct(votes.abs() <= PMV_LIMIT),
        "setpoint_distance_k": offset_k.abs().mean(),
        "setpoint_offset_k": offset_k.mean(),
        "at_setpoint_pct": pct(offset_k.abs() < RESOLUTION_K / 2),
        "near_setpoint_pct": pct(offset_k.abs() <= RESOLUTION_K + 1e-9),
        "best_shift_k": best_shift_k,
        "in_band_after_shift_pct": shifted_pct[best_shift_k],
    }


def _setpoints(band_c: tuple[float, float], extended_c: tuple[float, float]) -> pd.DataFrame:
    """The balanced pair lies midway between the two bands' edges, which gives the paper's 22 and 25 C.

    That is outside the comfort band, so it is not the pair that we recommend.
    """
    half_margins_k = np.abs(np.subtract(extended_c, band_c)) / 2 // RESOLUTION_K * RESOLUTION_K
    heating_c, cooling_c = band_c[0] - half_margins_k[0], band_c[1] + half_margins_k[1]
    rows = [
        ("least energy", EFFICIENT_HEATING_C, EFFICIENT_COOLING_C),
        ("best comfort", *band_c),
        ("slight discomfort", *extended_c),
        ("balanced", heating_c, cooling_c),
        ("recommended", *recommended_c(band_c)),
    ]
    return pd.DataFrame(rows, columns=["aim", "heating_setpoint_c", "cooling_setpoint_c"])
