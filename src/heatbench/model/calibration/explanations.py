"""What kind of building, of what size and with its meter in what unit, could give a meter's total."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heatbench.base.errors import InputError
from heatbench.building.catalog import Catalog
from heatbench.model.calibration.forward import Days
from heatbench.model.calibration.inference.fit import Inference, PhysicsRuns
from heatbench.model.calibration.meters import plausibility
from heatbench.model.calibration.meters.plausibility import LikelyUnit
from heatbench.model.calibration.meters.readings import Readings
from heatbench.model.calibration.meters.table import MeteredBuilding
from heatbench.model.calibration.priors import prior_of

_SIZE_INPUTS = ("floor_area_m2", "storeys")
_AREA_LIMITS_M2 = (20, 1_000_000)
_KWH = LikelyUnit("", 1.0)


@dataclass(frozen=True, eq=False)
class Explanation:
    """A started fit. `readings` are in the meter's terms, which are `meter_per_kwh_m2` times the model's."""

    inference: Inference
    readings: Readings
    meter_per_kwh_m2: float
    likely_unit: str
    cautions: Sequence[str]


@dataclass(frozen=True, eq=False)
class Explanations:
    metered: MeteredBuilding
    readings: Readings
    days: Days
    zone: str
    catalog: Catalog | None
    random: np.random.Generator

    def best(self, unit_is_stated: bool) -> Explanation:
        stated = self.metered.inputs
        runs = self._runs(stated)
        if "floor_area_m2" not in stated:
            return self._of_guessed_area(runs)
        total_kwh_m2 = self._whole(runs).kwh.sum() / runs.prior.building.floor_area_m2
        usual_kwh_m2 = self._totals_kwh_m2(runs)
        if plausibility.is_plausible(total_kwh_m2, usual_kwh_m2):
            return self._started(runs)

        # A building may only be unlike its description. The unit is in doubt if none of its size fits.
        size = {name: getattr(runs.prior.building, name) for name in _SIZE_INPUTS}
        any_kwh_m2 = self._totals_kwh_m2(self._runs(size)) if stated.keys() - size.keys() else usual_kwh_m2
        is_possible = plausibility.is_plausible(total_kwh_m2, any_kwh_m2)
        unit = None if is_possible else plausibility.likely_unit(total_kwh_m2, any_kwh_m2)
        finding = plausibility.finding(total_kwh_m2, usual_kwh_m2)
        in_other_unit = None
        if unit and not unit_is_stated:
            in_other_unit = self._started(runs, f"{finding} {unit_caution(unit.name)}", unit)

        if total_kwh_m2 < np.median(usual_kwh_m2):
            new_runs = self._runs(stated if "envelope" not in stated else size, is_new=True)
            is_possible |= (could_be_new := plausibility.is_plausible(total_kwh_m2, self._totals_kwh_m2(new_runs)))
            if could_be_new and "envelope" not in stated:
                return self._new_or(in_other_unit, new_runs)
        if is_possible:
            return self._started(runs, f"{finding} Another description could: check what you stated, and the unit.")
        if in_other_unit:
            return in_other_unit
        if unit:
            caution = f"{finding} It is taken to be in {self.metered.unit}, as you state. Check the floor area."
            return self._started(runs, caution)
        raise InputError(f"{finding} Check --floor-area-m2, and give the meter's unit with --heating-unit.")

    def _new_or(self, in_other_unit: Explanation | None, new_runs: PhysicsRuns) -> Explanation:
        """A new building's heating season is short, so the readings' course can tell it from a wrong unit."""
        new = self._started(new_runs)
        if in_other_unit is None:
            return new
        if in_other_unit.inference.log_evidence() > new.inference.log_evidence():
            return in_other_unit
        caution = (
            "The meter is so low that the building is taken to be a new, well insulated one. If it is not, the meter "
            f"is probably in {in_other_unit.likely_unit}. Settle it with --envelope or --heating-unit."
        )
        return replace(new, cautions=[caution])

    def _of_guessed_area(self, runs: PhysicsRuns) -> Explanation:
        if self.metered.is_intensity:
            raise InputError("the meter is per m2, and no floor area is given. Add --floor-area-m2.")
        area_m2 = np.clip(self.readings.kwh.sum() / np.median(self._totals_kwh_m2(runs)), *_AREA_LIMITS_M2)
        runs = self._runs({**self.metered.inputs, "floor_area_m2": float(f"{area_m2:.2g}")})
        area_m2 = runs.prior.building.floor_area_m2
        total_kwh_m2, usual_kwh_m2 = self.readings.kwh.sum() / area_m2, self._totals_kwh_m2(runs)
        if not plausibility.is_plausible(total_kwh_m2, usual_kwh_m2):
            finding = plausibility.finding(total_kwh_m2, usual_kwh_m2)
            raise InputError(f"{finding} That is at {area_m2:,.0f} m2. Give --floor-area-m2 and --heating-unit.")
        return self._started(
            runs,
            f"No floor area is given, so {area_m2:,.0f} m2 is guessed from the meter, whose unit then cannot be "
            "checked. Baselines hold, but inputs and savings are rough. Add --floor-area-m2.",
        )

    def _runs(self, inputs: Mapping[str, Any], *, is_new: bool = False) -> PhysicsRuns:
        prior = prior_of(inputs, self.metered.carrier, self.zone, self.catalog, is_new=is_new)
        prior = prior.with_weather_factor() if self.days.weather.is_typical else prior
        return PhysicsRuns.of_prior(prior, self.days, self.random)

    def _totals_kwh_m2(self, runs: PhysicsRuns) -> np.ndarray:
        return runs.latest_metered_kwh_m2() @ self.readings.summing().sum(axis=0)

    def _whole(self, runs: PhysicsRuns) -> Readings:
        """The readings of the whole building, where the meter is per m2."""
        factor = runs.prior.building.floor_area_m2 if self.metered.is_intensity else 1
        return replace(self.readings, kwh=self.readings.kwh * factor)

    def _started(self, runs: PhysicsRuns, caution: str = "", unit: LikelyUnit = _KWH) -> Explanation:
        readings, meter_per_kwh_m2 = self._whole(runs), runs.prior.building.floor_area_m2 / unit.kwh
        inference = Inference(runs, replace(readings, kwh=readings.kwh / meter_per_kwh_m2), self.random)
        return Explanation(inference, readings, meter_per_kwh_m2, unit.name, [caution] if caution else [])


def unit_caution(unit_name: str) -> str:
    return (
        f"The meter is probably in {unit_name}, unless the floor area is wrong or it serves only a part. The fit "
        "assumes that unit; results stay in the meter's own numbers, though headed kWh. Settle it with --heating-unit."
    )
