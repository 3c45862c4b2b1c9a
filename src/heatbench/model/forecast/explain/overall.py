"""A forecaster over a period: importance, surrogate models, spectra, and its best and worst forecasts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from heatbench.base.errors import InputError
from heatbench.base.progress import progress
from heatbench.model.forecast.days import HOUR, steps_in
from heatbench.model.forecast.explain.frequency import cycle_amplitudes, pf_fra, spectrum
from heatbench.model.forecast.explain.local import LocalExplanation, explain_forecast
from heatbench.model.forecast.explain.views import view_of
from heatbench.model.forecast.periods import padded
from heatbench.model.forecast.protocol import Forecaster
from heatbench.model.forecast.series import Room

FEWEST_ORIGINS = 24

_MOST_SLOTS = 60 * 24
_SHAP_ORIGINS = 200
_TREE_DEPTH = 4
_FOLDS = 4


@dataclass(frozen=True)
class Explanation:
    """`response` says what is explained: the forecast "temperature", or its "change" from the last reading.

    `importance` has a row for each feature: gain_pct, mean_shap_k (mean size), ridge_k_per_sd, tree_pct and
    daily_cycle_k. `fidelity` is each surrogate's R2 against the forecaster, on origins that it was not fitted to.
    """

    model: str
    room: Room
    lead: pd.Timedelta
    origins: pd.DatetimeIndex
    response: str
    importance: pd.DataFrame
    fidelity: Mapping[str, float]
    rules: pd.DataFrame
    spectra: pd.DataFrame
    local: Mapping[str, LocalExplanation]

    @classmethod
    def of(cls, fitted: Forecaster, room: Room, start: int, lead: int, chosen_origin: int | None = None) -> Self:
        """Hourly forecasts of `lead` steps from the position `start` on; of the last 60 days, if there are more."""
        stride, seed = steps_in(HOUR, room.step), fitted.settings.seed
        origins = np.arange(start, len(room.readings) - lead, stride)
        origins = origins[room.readings["room_c"].notna().to_numpy()[origins]]
        origins = origins[origins > origins.max(initial=0) - _MOST_SLOTS * stride]
        actual_c = padded(room.actual_c, lead)[origins + lead]
        if (scored := int(np.isfinite(actual_c).sum())) < FEWEST_ORIGINS:
            raise InputError(
                f"{room.name}: {scored} hourly forecasts are too few to explain. "
                f"Give a longer series, enough for {FEWEST_ORIGINS}."
            )
        with progress(f"Explaining {fitted.name}"):
            view, rows = view_of(fitted, room, origins, lead), np.arange(len(origins))
            response, slots = view.response(view.inputs.to_numpy(), rows), (origins - origins[0]) // stride
            varying = view.inputs.loc[:, view.inputs.nunique() > 1]
            if varying.empty:
                raise InputError(f"{room.name}: no input changes, so there is nothing to explain. Check the sensor.")
            slot_h = stride * room.step / HOUR
            spectra = pf_fra(lambda inputs: view.response(inputs, rows), view.inputs, slots, slot_h, list(varying))
            spectra["actual"] = np.tile(spectrum(actual_c - view.offset_c, slots), varying.shape[1])
            sample = np.random.default_rng(seed).choice(rows, min(len(rows), _SHAP_ORIGINS), replace=False)
            effects, fidelity, rules = _surrogates(varying, response, seed)
            importance = effects.assign(
                mean_shap_k=pd.Series(np.abs(view.shap(sample)[:, :-1]).mean(axis=0), view.inputs.columns),
                gain_pct=view.gain_pct(),
                daily_cycle_k=cycle_amplitudes(spectra),
            )
            errors_k = np.abs(view.offset_c + response - actual_c)
            extremes = {"most accurate": int(np.nanargmin(errors_k)), "worst": int(np.nanargmax(errors_k))}
            local = {n: LocalExplanation.of(view, r, room, origins[r], lead, seed) for n, r in extremes.items()}
            if chosen_origin is not None:
                local = {"chosen": explain_forecast(fitted, room, chosen_origin, lead), **local}
        importance = importance.sort_values("mean_shap_k", ascending=False).rename_axis("feature").reset_index()
        times = room.readings.index[origins]
        return cls(
            fitted.name, room, lead * room.step, times, view.response_name, importance, fidelity, rules, spectra, local
        )


def _surrogates(
    inputs: pd.DataFrame, response: np.ndarray, seed: int
) -> tuple[pd.DataFrame, dict[str, float], pd.DataFrame]:
    """A ridge regression and a small tree fitted to the forecaster's answers: effects, fidelity, the tree's rules."""
    filled = inputs.astype(float).fillna(inputs.mean())
    standard = (filled - filled.mean()) / filled.std()
    ridge, tree = Ridge(alpha=10), DecisionTreeRegressor(max_depth=_TREE_DEPTH, min_samples_leaf=5, random_state=seed)
    # Neighbouring origins are near copies, so whole runs of them are held out.
    runs = np.arange(len(inputs)) * 3 * _FOLDS // len(inputs) % _FOLDS
    fidelity = {
        name: float(r2_score(response, cross_val_predict(model, table, response, groups=runs, cv=GroupKFold(_FOLDS))))
        for name, model, table in (("ridge", ridge, standard), ("tree", tree, filled))
    }
    effects = {
        "ridge_k_per_sd": ridge.fit(standard, response).coef_,
        "tree_pct": 100 * tree.fit(filled, response).feature_importances_,
    }
    return pd.DataFrame(effects, inputs.columns), fidelity, pd.DataFrame(_rules(tree, list(inputs)))


def _rules(
    tree: DecisionTreeRegressor, names: list[str], node: int = 0, bounds: dict[str, str] | None = None
) -> list[dict]:
    """A deeper bound on the same side of an input is always tighter, so it replaces the earlier one."""
    nodes, bounds = tree.tree_, bounds or {}
    if nodes.children_left[node] < 0:
        share_pct = 100 * nodes.n_node_samples[node] / nodes.n_node_samples[0]
        rule = " and ".join(f"{side} {threshold}" for side, threshold in bounds.items())
        return [{"rule": rule or "always", "response": nodes.value[node].item(), "share_pct": share_pct}]
    name, threshold = names[nodes.feature[node]], f"{nodes.threshold[node]:.3g}"
    return [
        *_rules(tree, names, nodes.children_left[node], bounds | {f"{name} <=": threshold}),
        *_rules(tree, names, nodes.children_right[node], bounds | {f"{name} >": threshold}),
    ]
