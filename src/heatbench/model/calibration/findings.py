"""What a posterior says: how well it fits, and which inputs the meter informed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from heatbench.model.calibration.inference.fit import even_normals
from heatbench.model.calibration.meters.readings import as_dates
from heatbench.model.calibration.posterior import MEDIAN_AND_ENDS, Posterior

# ASHRAE Guideline 14's limits for a model calibrated to monthly data.
MONTHLY_CV_RMSE_LIMIT_PCT, MONTHLY_NMBE_LIMIT_PCT = 15, 5

# An input counts as informed if its interval narrows to this share, or its median moves by this share of the interval.
_NARROWED, _MOVED = 0.7, 0.25
_PRIOR_DRAWS = 1024


class FitErrors(NamedTuple):
    periods: int
    cv_rmse_pct: float
    nmbe_pct: float


def fit_errors(metered: np.ndarray, fitted: np.ndarray) -> FitErrors:
    """CV(RMSE) = sqrt(sum(e^2) / (n - 1)) / mean, and NMBE = sum(e) / (n - 1) / mean, with e = metered - fitted."""
    errors, freedom = metered - fitted, max(len(metered) - 1, 1)
    cv_rmse, nmbe = np.sqrt(errors @ errors / freedom) / metered.mean(), errors.sum() / freedom / metered.mean()
    return FitErrors(len(metered), 100 * float(cv_rmse), 100 * float(nmbe))


def monthly_errors(posterior: Posterior) -> FitErrors:
    """Of the physics alone, without the fitted discrepancy. A reading counts in the month of its middle."""
    readings = posterior.readings
    is_billed = np.median(readings.lengths_d) > 14
    months = (
        np.arange(len(readings)) if is_billed else as_dates((readings.first + readings.last) // 2).strftime("%Y-%m")
    )
    sums = pd.DataFrame({"metered": readings.kwh, "fitted": posterior.fitted.mean(axis=0)}).groupby(months).sum()
    return fit_errors(sums["metered"].to_numpy(), sums["fitted"].to_numpy())


def meets_guideline(errors: FitErrors) -> bool:
    return errors.cv_rmse_pct <= MONTHLY_CV_RMSE_LIMIT_PCT and abs(errors.nmbe_pct) <= MONTHLY_NMBE_LIMIT_PCT


def input_table(posterior: Posterior) -> pd.DataFrame:
    """Each calibrated input's median and 90 % interval, after and before the meter.

    `effect_pct` is how far the metered use would move if the input alone went from its median to an end of its
    interval: the share of the use whose cause a measurement of that input would settle.
    """
    prior = posterior.prior
    before = pd.DataFrame(prior.inputs(even_normals(_PRIOR_DRAWS, len(prior.unknowns), np.random.default_rng(0))))
    after = pd.DataFrame(posterior.draws)
    table = pd.DataFrame(posterior.quantiles, index=["median", "low", "high"]).T
    table[["prior_median", "prior_low", "prior_high"]] = before[after.columns].quantile(MEDIAN_AND_ENDS).T.to_numpy()
    width, prior_width = table["high"] - table["low"], table["prior_high"] - table["prior_low"]
    moved = (table["median"] - table["prior_median"]).abs()
    table["informed"] = (width < _NARROWED * prior_width) | (moved > _MOVED * prior_width)
    totals = posterior.fitted.sum(axis=1, dtype=float)
    slopes = np.linalg.lstsq((after - after.mean()).to_numpy(), totals / totals.mean() - 1)[0]
    table["effect_pct"] = 100 * np.abs(slopes) * width / 2
    return table.rename_axis("input").reset_index()


def fit_table(posterior: Posterior) -> pd.DataFrame:
    readings = posterior.readings
    columns = {"start": as_dates(readings.first), "end": as_dates(readings.last), "metered_kwh": readings.kwh}
    return pd.DataFrame(columns | {"fitted_kwh": posterior.fitted.mean(axis=0, dtype=float)})


def summary_row(posterior: Posterior) -> dict[str, object]:
    errors, convergence = monthly_errors(posterior), posterior.convergence
    return {
        "readings": len(posterior.readings),
        "metered_kwh": float(posterior.readings.kwh.sum()),
        "monthly_cv_rmse_pct": errors.cv_rmse_pct,
        "nmbe_pct": errors.nmbe_pct,
        "meets_guideline_14": meets_guideline(errors),
        "r_hat": convergence.r_hat,
        "effective_draws": round(convergence.effective_draws),
        "likely_unit": posterior.likely_unit,
        "warnings": " ".join(posterior.warnings),
        "notes": " ".join(posterior.notes),
    }
