"""The report's account of a stress test: which forecaster fails where, and how badly."""

from pathlib import Path

import pandas as pd

from heatbench.base.results.corpus import synthetic_climates
from heatbench.experiments.stress.tables import (
    EVENT,
    OTHER_EVENTS,
    RECOVERED_K,
    STRESS,
    TOLERATED_OVER_PERSISTENCE,
    by_event,
    entrant_names,
    mean_errors,
    scenario_names,
    stress_path,
    what_if_errors,
)
from heatbench.report.glossary import FORECASTERS, GlossaryEntry, measures, scenario_terms
from heatbench.report.page import Block, Chart, Details, Notice, Paragraph, Section, Table
from heatbench.report.stress.figures import episodes_chart, heat_map_chart, leads_chart
from heatbench.report.words import counted, listed

_BASELINE = "persistence"
_OPENING = (
    "Forecasters of room temperature were tried on events and sensor faults, and their errors are against rooms "
    "simulated in EnergyPlus."
)
_TOLD = "The + means that it was told the true weather and HVAC commands of the hours that it forecast"
# The forecaster that runs under a name, by whether it is told the future.
_RUN_AS = {
    ("direct", True): "direct-planned",
    ("paper", False): "paper-blind",
    ("chronos-2", True): "chronos-2-planned",
}
_HEADINGS = {
    "mae_k": "Error [K]",
    "spread_k": "Spread over seeds [K]",
    "twin_mae_k": "Without the event [K]",
    "worst_k": "Worst [K]",
    "coverage_90_pct": "Inside 90 % interval [%]",
    "recovery_h": "Time to recover [h]",
    "unrecovered_pct": "Never recovered [%]",
}
_FORMATS = {heading: ".2f" if "[K]" in heading else ".0f" for heading in _HEADINGS.values()}


def stress_section(folder: Path) -> Section | None:
    """None if no stress test has run in the folder."""
    if not stress_path(folder, "surroundings").is_file():
        return None
    scores, effects, episodes, around, why = (
        STRESS.read_parquet(stress_path(folder, name))
        for name in ("scores", "effects", "episodes", "surroundings", "explanation")
    )
    normal = scores[scores["model"] != "direct-events"]
    errors_k, events = mean_errors(normal), by_event(normal)
    featured = entrant_names(episodes[episodes["featured"]]).iloc[0]
    entrants = sorted({*entrant_names(scores), *entrant_names(episodes)})
    blocks: list[Block] = [
        Paragraph(_method(scores)),
        *_weather_notice(scores),
        heat_map_chart(errors_k, _failures(errors_k)),
        Table(_summary(events, ["entrant"]), "Every scenario counts alike. " + _RECOVERY, _FORMATS),
        episodes_chart(episodes, around, featured, entrants),
        *_explanation(why, around[around["rank"] == 1], featured),
        *_what_if(effects),
        *_event_training(scores, featured),
        Details("Error by lead", [leads_chart(normal, entrants)]),
        Details("Every scenario and model", [Table(_summary(events, ["case", "entrant"]), _RECOVERY, _FORMATS)]),
    ]
    explained = [*_terms(scores), *([] if why.empty else measures("like day", "SHAP", "LIME"))]
    return Section("Stress tests of the forecasters", blocks, _findings(errors_k, featured), _OPENING, explained)


def _terms(scores: pd.DataFrame) -> list[GlossaryEntry]:
    explained = []
    for model, is_told in scores[["model", "uses_future_inputs"]].drop_duplicates().itertuples(index=False):
        meaning = FORECASTERS.get(_RUN_AS.get((model, is_told), model))
        if is_told:
            explained.append(GlossaryEntry(f"{model}+", f"{meaning or 'your own model'}. {_TOLD}"))
        elif meaning:
            explained.append(GlossaryEntry(model, meaning))
    kinds = scores.groupby(scenario_names(scores), sort=False)["kind"].first()
    return [*explained, *scenario_terms(kinds.to_dict()), *measures("lead")]


_RECOVERY = (
    f"A model has recovered once its forecasts stay within {RECOVERED_K:g} K of its error without the event. The time "
    "is the mean of the events in which it did. With several seeds, the spread is the standard deviation between them."
)


def _method(scores: pd.DataFrame) -> str:
    return (
        f"Each model learnt from the same {scores.attrs['history_days']} normal days of a simulated room, then "
        f"forecast {scores['lead_minutes'].max() / 60:g} h ahead every hour through an event, and through its twin "
        "without the event. Errors are mean absolute errors against the true temperature, over all leads, in "
        f"{counted(len(scores.drop_duplicates(EVENT)), 'event')} with {counted(scores['seed'].nunique(), 'seed')}."
    )


def _weather_notice(scores: pd.DataFrame) -> list[Block]:
    climates = synthetic_climates(scores)
    return [Notice(f"These rooms were simulated under synthetic weather in {listed(climates)}.")] if climates else []


def _failures(errors_k: pd.DataFrame) -> pd.DataFrame:
    """Where a model is clearly worse than persistence; nowhere, if that was not scored."""
    baseline_k = errors_k[_BASELINE] if _BASELINE in errors_k else pd.Series(float("inf"), errors_k.index)
    return errors_k.gt(TOLERATED_OVER_PERSISTENCE * baseline_k, axis="index")


def _findings(errors_k: pd.DataFrame, featured: str) -> list[str]:
    overall_k, own_k = errors_k.iloc[-1].sort_values(), errors_k[featured].iloc[:-1]
    ranking = listed(f"{error_k:.2f} K for {name}" for name, error_k in overall_k.items())
    hardest = f"The hardest scenario for {featured} is “{own_k.idxmax()}”, with an error of {own_k.max():.2f} K."
    if _BASELINE in errors_k and featured != _BASELINE:
        failed = own_k.index[_failures(errors_k)[featured].iloc[:-1]]
        margin = f"over {100 * (TOLERATED_OVER_PERSISTENCE - 1):.0f} % worse than persistence"
        hardest += f" It is {margin} in {listed(failed)}." if len(failed) else f" In none is it {margin}."
    return [f"In {counted(len(own_k), 'stress scenario')}, room forecasts err by {ranking}.", hardest]


def _summary(events: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    measures = [name for name in _HEADINGS if name != "spread_k"]
    events = events.assign(unrecovered_pct=100.0 * events["recovery_h"].isna())
    seeds = events.groupby(["seed", "case", "entrant"], sort=False)[measures].mean()
    table = seeds.groupby(by, sort=False).mean()
    table["worst_k"] = events.groupby(by)["worst_k"].max()
    table["spread_k"] = seeds["mae_k"].groupby(["seed", *by]).mean().groupby(by).std()
    if "case" in by:
        table = table.loc[events["case"].unique()]
    shown = list(_HEADINGS) if events["seed"].nunique() > 1 else measures
    return table[shown].reset_index().rename(columns=_HEADINGS | {"case": "Scenario", "entrant": "Model"})


def _explanation(why: pd.DataFrame, trace: pd.DataFrame, featured: str) -> list[Chart]:
    if why.empty:
        return []
    from heatbench.model.forecast.explain import LocalExplanation
    from heatbench.report.forecast.explain import local_chart

    times = {name: pd.Timestamp(time) for name, time in why.attrs["times"].items()}
    true_c = trace.set_index("time")["room_true_c"].get(times["time"], float("nan"))
    local = LocalExplanation(table=why, actual_c=true_c, **times, **why.attrs["values"])
    return [local_chart(local, "stress-explanation", f"Why {featured} made the first of those forecasts.")]


def _what_if(effects: pd.DataFrame) -> list[Details]:
    if effects.empty:
        return []
    headings = {"simulated_k": "Simulated effect [K]", "mae_k": "Error of the effect [K]", "found_pct": "Found [%]"}
    table = what_if_errors(effects).rename(columns=headings).rename_axis("Model").reset_index()
    caption = (
        "Two forecasts from the same past, with the HVAC off and as usual, differ by the forecast effect; the "
        "simulated twins differ by the true one. Found is the share of the true effect that was forecast."
    )
    return [Details("What if the HVAC is off?", [Table(table, caption, {"Found [%]": "z.0f"})])]


def _event_training(scores: pd.DataFrame, featured: str) -> list[Details]:
    tried = scores.loc[scores["trained_on"] == OTHER_EVENTS, "scenario"].unique()
    if not len(tried):
        return []
    rows = scores[(scores["model"] == "direct-events") | (entrant_names(scores) == featured)]
    errors_k = mean_errors(rows[rows["scenario"].isin(tried)])
    caption = (
        "Error [K] of direct when its history is joined by one with simulated events. Unseen: none of them was "
        "of the kind scored. Seen: some were, on other days and with other occupants."
    )
    table = Table(errors_k.rename_axis("Scenario").reset_index(), caption, dict.fromkeys(errors_k, ".2f"))
    return [Details("Training on simulated events", [table])]
