"""Errors as the heating paper defines them (its equations 5 to 7), and ASHRAE Guideline 14's limits."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heatbench.model.surrogate.data.targets import ANNUAL_HEATING, Target

GUIDELINE_14_CV_RMSE_PCT = 15
GUIDELINE_14_NMBE_PCT = 5
_BOOTSTRAP_DRAWS = 2000

SIZE_CLASSES = ("under 1000 m2", "1000 to 3000 m2", "3000 to 5000 m2", "5000 m2 and over")


def metric_names(target: Target = ANNUAL_HEATING) -> tuple[str, ...]:
    return ("rows", target.rmse_column, "cv_rmse_pct", "nmbe_pct", "r2", "coverage_90_pct", "meets_guideline_14")


def score(
    actual: ArrayLike,
    predicted: ArrayLike,
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    *,
    target: Target = ANNUAL_HEATING,
) -> dict[str, Any]:
    """The metrics of one set of predictions. NMBE is positive when they are too low.

    With errors e = actual - predicted: RMSE = sqrt(sum(e^2) / (n - 1)), CV(RMSE) = RMSE / mean(|actual|), and
    NMBE = sum(e) / ((n - 1) mean(|actual|)).
    """
    observed = np.asarray(actual, dtype=float)
    errors = observed - np.asarray(predicted, dtype=float)
    rows = len(observed)
    squares = float(errors @ errors)
    rmse = _ratio(squares, rows - 1) ** 0.5
    cv_rmse_pct = 100 * _ratio(rmse, abs(observed).mean())
    nmbe_pct = 100 * _ratio(errors.sum(), (rows - 1) * abs(observed).mean())
    bounds = np.array([low, high], dtype=float)
    has_interval = not np.isnan(bounds).any()
    covered = ((bounds[0] <= observed) & (observed <= bounds[1])).mean() if has_interval else np.nan
    meets = bool(cv_rmse_pct <= GUIDELINE_14_CV_RMSE_PCT and abs(nmbe_pct) <= GUIDELINE_14_NMBE_PCT)
    r2 = 1 - _ratio(squares, rows * observed.var())
    values = (rows, rmse, cv_rmse_pct, nmbe_pct, r2, 100 * float(covered), meets)
    return dict(zip(metric_names(target), values, strict=True))


def cv_rmse_interval(actual: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """The 90 % interval of the CV(RMSE) for another draw of as many buildings, by the percentile bootstrap.

    Each building is a row, of one value or of many.
    """
    observed, estimated = (np.asarray(each, float).reshape(np.shape(each)[0], -1) for each in (actual, predicted))
    squares, sizes = ((observed - estimated) ** 2).sum(axis=1), abs(observed).mean(axis=1)
    draws = np.random.default_rng(0).integers(len(observed), size=(_BOOTSTRAP_DRAWS, len(observed)))
    cv_rmse_pct = 100 * np.sqrt(squares[draws].sum(axis=1) / (observed.size - 1)) / sizes[draws].mean(axis=1)
    low, high = np.quantile(cv_rmse_pct, (0.05, 0.95))
    return {"cv_rmse_low_pct": float(low), "cv_rmse_high_pct": float(high)}


def size_class(floor_area_m2: pd.Series) -> pd.Series:
    """The classes that the paper's transition sizes bound."""
    return pd.cut(floor_area_m2, [0, 1000, 3000, 5000, np.inf], right=False, labels=SIZE_CLASSES)


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator > 0 else np.nan
