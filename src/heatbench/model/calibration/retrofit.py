"""What measures save in a calibrated building, draw by draw."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.model.calibration.baseline import is_switched_on
from heatbench.model.calibration.forward import Days, metered_kwh_m2, space_heating_kwh_m2
from heatbench.model.calibration.inference.discrepancy import SEASONAL_PARTS
from heatbench.model.calibration.inference.fit import even_normals
from heatbench.model.calibration.measures import Measure, Prices
from heatbench.model.calibration.posterior import Posterior
from heatbench.model.calibration.priors import PLANT_INPUTS, require_setback
from heatbench.weather.period import WeatherPeriod

MOST_BUDGETED_MEASURES = 16

_PACKAGES_RUN, _PACKAGES_KEPT = 6, 3


@dataclass(frozen=True, eq=False)
class Savings:
    """One building in one year of weather. All energy is a year's, in the meter's terms."""

    posterior: Posterior
    year: WeatherPeriod
    seed: int = 0

    @cached_property
    def days(self) -> Days:
        return self.posterior.days_in(self.year)

    @cached_property
    def _share_on(self) -> np.ndarray:
        return is_switched_on(self.posterior, self.year, np.random.default_rng(self.seed)).mean(axis=0)

    @cached_property
    def before_kwh(self) -> np.ndarray:
        return self.metered_kwh(self._heating_kwh_m2, self.posterior.inputs)

    def after_kwh(self, measure: Measure) -> np.ndarray:
        building, inputs = self.posterior.prior.building, measure.applied(self.posterior.inputs)
        if "heating_setback_c" in measure.changed:
            require_setback(building)
        is_plant = measure.changed <= set(PLANT_INPUTS)
        return self.metered_kwh(
            self._heating_kwh_m2 if is_plant else space_heating_kwh_m2(building, inputs, self.days), inputs
        )

    def metered_kwh(self, heating_kwh_m2: np.ndarray, inputs: Mapping[str, Any]) -> np.ndarray:
        """Each draw's total, scaled by what it lacked of the meter's total in the fit."""
        posterior = self.posterior
        totals_kwh_m2 = metered_kwh_m2(heating_kwh_m2, self._share_on, inputs, self.days).sum(axis=1)
        in_line = posterior.outlier_variances == 0
        level = posterior.readings.kwh[in_line].sum() / posterior.fitted[:, in_line].sum(axis=1, dtype=float)
        return totals_kwh_m2 * posterior.meter_per_kwh_m2 * level

    def row(self, measure: Measure, prices: Prices, level: float) -> dict[str, Any]:
        before, after = self.before_kwh * self._errors, self.after_kwh(measure) * self._errors
        row: dict[str, Any] = {"measure": measure.name}

        def add(stem: str, unit: str, draws: np.ndarray) -> None:
            points = np.quantile(draws, [0.5, (1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
            row.update(zip((f"{stem}{end}{unit}" for end in ("", "_low", "_high")), points.tolist(), strict=True))

        add("saving", "_kwh", before - after)
        row["saving_pct"] = 100 * row["saving_kwh"] / float(np.median(self.before_kwh))
        later, cost = measure.prices.over(prices), measure.cost_for(self.posterior.prior.building.floor_area_m2)
        for name, price in measure.prices:
            if price is not None and getattr(prices, name) is None:
                raise InputError(f"{measure.name}.{name}: the value before the measure is missing. Add it to [prices].")
        if prices.co2_kg_per_kwh is not None:
            add("co2_saving", "_kg", before * prices.co2_kg_per_kwh - after * later.co2_kg_per_kwh)
        if cost is not None:
            row["cost"] = cost
        if prices.price_per_kwh is not None:
            add("cost_saving", "", before * prices.price_per_kwh - after * later.price_per_kwh)
            if cost is not None:
                # The highest saving pays back soonest.
                for end, saving_end in (("", ""), ("_low", "_high"), ("_high", "_low")):
                    saving = row[f"cost_saving{saving_end}"]
                    row[f"payback{end}_years"] = cost / saving if saving > 0 else np.inf
        return row

    @cached_property
    def _heating_kwh_m2(self) -> np.ndarray:
        return space_heating_kwh_m2(self.posterior.prior.building, self.posterior.inputs, self.days)

    @cached_property
    def _errors(self) -> np.ndarray:
        """Our assumption: a saving is off by as much as the model misses the course of the seasons, over a year."""
        daily_kwh_m2 = metered_kwh_m2(self._heating_kwh_m2, self._share_on, self.posterior.inputs, self.days).mean(0)
        shares, days = daily_kwh_m2 / (daily_kwh_m2.sum() or 1), self.days.numbers
        size = math.sqrt(shares @ self.posterior.discrepancy.only(*SEASONAL_PARTS).between(days, days) @ shares)
        return np.exp(size * even_normals(len(self.posterior.fitted), 1, np.random.default_rng(self.seed))[:, 0])


def savings_table(
    savings: Savings, measures: Sequence[Measure], prices: Prices, level: float, budget: float | None
) -> tuple[pd.DataFrame, list[Measure]]:
    """A row for each measure and then, with a budget, for the packages that save most within it; and these measures."""
    singles = [] if budget is None else _budgeted(measures)
    rows = {measure.name: savings.row(measure, prices, level) for measure in measures}
    if budget is None:
        return pd.DataFrame(rows.values()), list(measures)
    shares = [rows[measure.name]["saving_pct"] / 100 for measure in singles]
    packages = _promising(singles, shares, budget, savings.posterior.prior.building.floor_area_m2)
    tried = [(rows.get(package.name) or savings.row(package, prices, level), package) for package in packages]
    best = sorted(tried, key=lambda pair: -pair[0]["saving_kwh"])[:_PACKAGES_KEPT]
    for rank, (row, package) in enumerate(best, 1):
        rows[package.name] = row | {"budget_rank": rank}
    table = pd.DataFrame(rows.values())
    table["budget_rank"] = pd.Series(table.get("budget_rank"), table.index, dtype="Int64")
    by_name = {measure.name: measure for measure in [*(package for _, package in best), *measures]}
    return table, [by_name[name] for name in rows]


def _budgeted(measures: Sequence[Measure]) -> list[Measure]:
    singles = [measure for measure in measures if not measure.parts]
    for measure in singles:
        if measure.cost is None:
            raise InputError(f"--budget: {measure.name!r} has no cost. Give each measure a cost or a cost_per_m2.")
    if len(singles) > MOST_BUDGETED_MEASURES:
        raise InputError(f"--budget: {len(singles)} measures. Give at most {MOST_BUDGETED_MEASURES} to combine.")
    return singles


def _promising(singles: Sequence[Measure], shares: Sequence[float], budget: float, area_m2: float) -> list[Measure]:
    """The affordable packages that save most if each measure saves its share of what the others leave.

    Two measures that change the same input are alternatives, and are never combined.
    """
    chosen = (np.arange(1, 2 ** len(singles))[:, None] >> np.arange(len(singles))) & 1 == 1
    allowed = chosen @ np.array([measure.cost_for(area_m2) for measure in singles]) <= budget
    allowed &= ~chosen[:, np.array(shares) <= 0].any(axis=1)
    for first, second in combinations(range(len(singles)), 2):
        if singles[first].changed & singles[second].changed:
            allowed &= ~(chosen[:, first] & chosen[:, second])
    left = np.where(chosen[allowed], 1 - np.array(shares), 1).prod(axis=1)
    groups = [list(compress(singles, row)) for row in chosen[allowed][np.argsort(left)[:_PACKAGES_RUN]]]
    return [Measure.package(" + ".join(measure.name for measure in group), group) for group in groups]
