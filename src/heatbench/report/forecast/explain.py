"""A forecaster's explanation as a page."""

import re
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from heatbench.base.durations import format_duration
from heatbench.base.figures import COLOURS, GREY, panels
from heatbench.model.forecast.explain import Explanation, LocalExplanation
from heatbench.report.forecast.feature_words import feature_words
from heatbench.report.glossary import FORECASTERS, measures, terms
from heatbench.report.page import Block, Chart, Details, Notice, Paragraph, Section, Table
from heatbench.report.words import listed

_FEATURES_DRAWN = 12
_FEATURES_NAMED = 3
_LEAST_MISS_EXPLAINED_K = 0.5  # the resolution of many room sensors
_LEAST_EFFECT_DRAWN_K = 0.005
_SPECTRA_DRAWN = 4
_HIGHEST_CYCLES_PER_DAY = 6
_MEASURES = {
    "mean_shap_k": "Mean |SHAP|\n[K]",
    "gain_pct": "Trees' gain\n[%]",
    "ridge_k_per_sd": "Ridge\n[K per SD]",
    "tree_pct": "Small tree\n[%]",
}


def findings(result: Explanation) -> list[str]:
    """What the forecasts rest on, how well simple models imitate them, their daily cycle, and their worst miss."""
    leading = result.importance.head(_FEATURES_NAMED).itertuples()
    cyclic = result.importance.loc[result.importance["daily_cycle_k"].idxmax()]
    return [
        f"Trust {result.model} while these inputs are sound, since they move its forecasts most: "
        f"{listed(f'{_quoted(row.feature)} ({row.mean_shap_k:.2f} K on average)' for row in leading)}.",
        f"A ridge regression imitates {result.model} with R² {result.fidelity['ridge']:.2f}, "
        f"and a small tree with {result.fidelity['tree']:.2f}.",
        f"{_quoted(cyclic.feature)} carries the largest daily cycle: {cyclic.daily_cycle_k:.2f} K by itself.",
        f"The worst forecast was for {result.local['worst'].time:%Y-%m-%d %H:%M}. {_miss(result.local['worst'])}",
    ]


def _quoted(feature: str) -> str:
    return f"“{feature_words(feature)}”"


def _miss(forecast: LocalExplanation) -> str:
    """Whether the inputs led the forecast astray, or only failed to show what was coming."""
    error_k, effects_k = forecast.predicted_c - forecast.actual_c, forecast.table.set_index("feature")["shap_k"]
    text = f"The forecast was {forecast.predicted_c:.1f} °C and the room was at {forecast.actual_c:.1f} °C"
    text += f", a miss of {abs(error_k):.1f} K."
    if abs(error_k) < _LEAST_MISS_EXPLAINED_K:
        return text
    misleading_k = (np.sign(error_k) * effects_k).clip(lower=0)
    if misleading_k.sum() < abs(error_k) / 2:
        return f"{text} Its inputs account for under half of that: the model did not see the cause coming."
    culprit = str(misleading_k.idxmax())
    return f"{text} {_quoted(culprit)} pushed it furthest the wrong way, by {misleading_k.max():.2f} K."


def explanation_sections(result: Explanation) -> list[Section]:
    of_importance, of_surrogates, of_cycles, of_worst = findings(result)
    unit = "K" if result.response == "change" else "°C"
    what = "the change from the last reading" if result.response == "change" else "the temperature"
    worded = result.rules["rule"].map(lambda rule: re.sub(r"\S+(?= (?:<=|>) )", lambda name: _quoted(name[0]), rule))
    rules = result.rules.assign(rule=worded).set_axis(["If", f"Then [{unit}]", "Forecasts [%]"], axis="columns")
    overall: list[Block] = [
        Paragraph(
            f"These are {len(result.origins):,} forecasts of {what}, made from {result.origins[0]:%Y-%m-%d} to "
            f"{result.origins[-1]:%Y-%m-%d}. The ridge regression and the small tree are surrogates: simple models "
            "fitted to those forecasts. Their R² is on forecasts held out from that fit."
        ),
        Chart(
            "explain-importance", "Four measures of importance.", partial(_draw_importance, result=result), (7.2, 3.6)
        ),
        Notice("These show what the model uses, not what warms the room. Related inputs share the credit."),
        Details("The small tree's rules", [Table(rules, formats={f"Then [{unit}]": "z.2f"})]),
    ]
    spectra = Chart(
        "explain-spectra",
        "PF-FRA: the forecasts' spectrum with one input set to its mean, and with all the others set to theirs. "
        "Each title gives the two means (the DC components).",
        partial(_draw_spectra, result=result, unit=unit),
        (7.2, 4.8),
    )
    local: list[Block] = [
        local_chart(one, f"explain-{name.replace(' ', '-')}", f"The {name} forecast.")
        for name, one in result.local.items()
    ]
    opening = (
        f"This page shows which inputs led to the forecasts of {result.room.name}, "
        f"{format_duration(result.lead)} ahead."
    )
    explained = [*terms(FORECASTERS, [result.model]), *measures("like day", "SHAP")]
    account = Details("What was read", list(map(Paragraph, result.room.account)))
    return [
        Section("What matters", [*overall, Paragraph(of_surrogates)], [of_importance], opening, explained),
        Section("Single forecasts", local, [of_worst], terms=measures("LIME")),
        Section("Cycles", [spectra, account], [of_cycles], terms=measures("PF-FRA")),
    ]


def local_chart(explanation: LocalExplanation, name: str, caption: str) -> Chart:
    """SHAP and LIME side by side, on the scale of the miss. The caption gains the forecast's times and values."""
    measured = f" {_miss(explanation)}" if pd.notna(explanation.actual_c) else ""
    facts = (
        f"Made at {explanation.origin:%Y-%m-%d %H:%M} for {explanation.time:%H:%M}: the SHAP values lead from "
        f"{explanation.base_c:.2f} to {explanation.predicted_c:.2f} °C. "
        f"LIME's local model has R² {explanation.lime_r2:.2f}.{measured}"
    )
    return Chart(name, f"{caption} {facts}", partial(_draw_local, explanation=explanation), (7.2, 3.4))


def _draw_importance(figure: Figure, result: Explanation) -> None:
    rows = result.importance.head(_FEATURES_DRAWN).iloc[::-1]
    for axes, (column, heading) in zip(panels(figure, 4, columns=4, sharey=True), _MEASURES.items(), strict=True):
        axes.barh(range(len(rows)), rows[column], color=COLOURS[0], tick_label=rows["feature"].map(feature_words))
        axes.set_xlabel(heading)


def _draw_spectra(figure: Figure, result: Explanation, unit: str) -> None:
    features = result.importance.nlargest(_SPECTRA_DRAWN, "daily_cycle_k")["feature"]
    lines = (
        ("actual", "measured", "#cbd0d8"),
        ("whole", "forecast", "black"),
        ("without", "without the input", COLOURS[0]),
        ("alone", "the input alone", COLOURS[1]),
    )
    grid = panels(figure, len(features), columns=2, sharex=True, sharey=True)
    top_k = max(result.spectra.loc[result.spectra["cycles_per_day"] > 0, ["actual", "whole"]].max(axis=None), 0.01)
    for axes, feature in zip(grid, features, strict=True):
        rows = result.spectra[result.spectra["feature"] == feature]
        means, rows = rows.iloc[0], rows[rows["cycles_per_day"].between(0, _HIGHEST_CYCLES_PER_DAY, "right")]
        for column, name, colour in lines:
            axes.plot(rows["cycles_per_day"], rows[column].clip(lower=1e-9), color=colour, linewidth=0.8, label=name)
        axes.set_title(
            f"{feature_words(feature)}\nwithout {means.without:z.2f} {unit}, alone {means.alone:z.2f} {unit}"
        )
        axes.set(yscale="log", ylim=(top_k / 1000, top_k * 1.5))
    figure.supxlabel("Frequency [cycles a day]", fontsize="medium")
    figure.supylabel("Amplitude [K]", fontsize="medium")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)


def _draw_local(figure: Figure, explanation: LocalExplanation) -> None:
    table = explanation.table
    axes, top = figure.subplots(), table[table["shap_k"].abs() >= _LEAST_EFFECT_DRAWN_K].head(_FEATURES_DRAWN - 2)
    rest = table.drop(top.index)
    names = [
        f"{feature_words(row.feature)} " + ("unknown" if pd.isna(row.value) else f"= {round(row.value, 2):z.3g}")
        for row in top.itertuples()
    ]
    names += [f"The other {len(rest)} inputs"] * (len(rest) > 0)
    places = -np.arange(len(names))
    for offset, column, name, colour in ((0.2, "shap_k", "SHAP", COLOURS[0]), (-0.2, "lime_k", "LIME", COLOURS[4])):
        values = [*top[column], rest[column].sum()][: len(names)]
        axes.barh(places + offset, values, height=0.4, color=colour, label=name)
    if pd.notna(explanation.actual_c):
        axes.barh(-len(names), explanation.actual_c - explanation.predicted_c, height=0.6, color=GREY)
        names, places = [*names, "What the forecast missed"], np.append(places, -len(names))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(yticks=places, yticklabels=names, xlabel="Effect on the forecast [K]")
    figure.legend(loc="outside upper right", ncols=2)
