"""The page of a calibration: whether to trust it, what the meter showed, and what to measure next."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure

from heatbench.base.figures import COLOURS, FULL_WIDTH_IN, GREY
from heatbench.model.calibration import findings
from heatbench.model.calibration.calibrate import FEWEST_EFFECTIVE_DRAWS, LARGEST_EMULATOR_ERROR, LARGEST_R_HAT
from heatbench.model.calibration.meters.readings import as_dates
from heatbench.model.calibration.posterior import Posterior
from heatbench.model.calibration.priors import DAYS_OFF_USE, HOT_WATER, STANDING_LOSS
from heatbench.report.glossary import measures
from heatbench.report.page import Block, Chart, Details, Notice, Paragraph, Section, Table, number
from heatbench.report.words import counted, input_unit, input_words, listed

_OWN_WORDS = {
    HOT_WATER: ("hot water", "kWh/m² a year"),
    STANDING_LOSS: ("standing loss", "kWh/m² a year"),
    DAYS_OFF_USE: ("use on days off", ""),
}
_HOW_TO_MEASURE = {
    "infiltration_l_s_m2": "a blower-door or tracer-gas test",
    "wall_u_w_m2k": "a heat-flux plate, or the wall's drawings",
    "roof_u_w_m2k": "the depth of the roof's insulation",
    "window_u_w_m2k": "a survey of panes and frames",
    "window_shgc": "the glazing's data sheet",
    "wwr": "the facades' drawings or photographs",
    "heating_setpoint_c": "temperature loggers in a few rooms",
    "heating_setback_c": "temperature loggers over a cold weekend",
    "outdoor_air_l_s_person": "the air handlers' flows, or CO2 loggers",
    "outdoor_air_l_s_m2": "the air handlers' flows, or CO2 loggers",
    "equipment_w_m2": "the electricity meter",
    "lighting_w_m2": "a count of the fittings",
    "plant_efficiency": "a heat meter after the plant, or a flue-gas test",
    "heat_recovery_fraction": "the temperatures round the heat exchanger",
    HOT_WATER: "a summer month's readings",
    STANDING_LOSS: "the readings on a mild day with the heating on",
    DAYS_OFF_USE: "daily readings, or the plant's time switch",
}
_ERROR_WORDS = {
    "daily": "From one day to the next",
    "spell": "For a few days",
    "weekday": "On the same day of each week",
    "year_end": "From 24 December to 1 January",
    "passing": "For about a month",
    "recurring": "In the same weeks of each year",
    "drift": "In the level, over years",
    "weather": "From the typical year's weather",
}
_METHOD = (
    "The uncertain inputs of a physics model were adjusted until it matched the meter. Errors are against the readings "
    "that it was fitted to."
)
_NEARLY_A_YEAR_D = 300
_FIT_TERMS = measures("Guideline 14", "CV(RMSE)", "NMBE")
_MOST_WARNINGS_SHOWN = 20
_MEASUREMENTS_LISTED = 4
_MOST_POINTS_NAMED = 5


def building_sections(posterior: Posterior, account: Sequence[str]) -> list[Section]:
    inputs = findings.input_table(posterior)
    return [_fit(posterior), _inputs(posterior, inputs), _next(inputs), _method(posterior, account)]


def portfolio_sections(
    posteriors: Sequence[Posterior], summary: pd.DataFrame, warnings: Sequence[str], account: Sequence[str]
) -> list[Section]:
    passed = sum(findings.meets_guideline(findings.monthly_errors(posterior)) for posterior in posteriors)
    verdicts = [f"{passed:,} of {counted(len(summary), 'building')} are calibrated within Guideline 14's limits."]
    if doubted := [posterior.name for posterior in posteriors if posterior.likely_unit]:
        verdicts.append(f"These meters are probably not in the unit that they claim: {listed(doubted)}.")
    if "not_calibrated" in summary:
        failed = summary.loc[summary["not_calibrated"].notna(), "building"]
        verdicts.append(f"Not calibrated, for the reasons given below: {listed(failed)}.")
    headings = {
        "building": "Building",
        "readings": "Readings",
        "monthly_cv_rmse_pct": "CV(RMSE) [%]",
        "nmbe_pct": "NMBE [%]",
        "r_hat": "R-hat",
        "likely_unit": "Likely unit",
    }
    rows = summary[list(headings)].rename(columns=headings)
    advice = {posterior.name: _ranked(findings.input_table(posterior))["input"].iloc[0] for posterior in posteriors}
    rows["Measure next"] = summary["building"].map(advice).map(_words, na_action="ignore")
    formats = {"Readings": ",.0f", "CV(RMSE) [%]": ".1f", "NMBE [%]": "z.1f", "R-hat": ".2f"}
    blocks: list[Block] = [
        Chart(
            "calibration-portfolio",
            "Each building's errors by month, or by bill. The box is Guideline 14's limits.",
            partial(_draw_portfolio, summary),
        ),
        Table(rows, "summary.csv has each building's warnings and notes, and inputs.csv its inputs.", formats),
    ]
    cautions: list[Block] = [Notice(text) for text in warnings[:_MOST_WARNINGS_SHOWN]]
    if len(warnings) > _MOST_WARNINGS_SHOWN:
        cautions.append(Paragraph(f"summary.csv has {len(warnings) - _MOST_WARNINGS_SHOWN:,} more."))
    reading = [*cautions, *map(Paragraph, account)]
    return [
        Section("The fits", blocks, verdicts, _METHOD, [*_FIT_TERMS, *measures("R-hat")]),
        Section("Warnings, and how the tables were read", reading),
    ]


def verdict(posterior: Posterior) -> str:
    errors = findings.monthly_errors(posterior)
    return (
        f"The calibrated model {'meets' if findings.meets_guideline(errors) else 'misses'} Guideline 14: over "
        f"{counted(errors.periods, 'period')}, its CV(RMSE) is {errors.cv_rmse_pct:.1f} % (limit "
        f"{findings.MONTHLY_CV_RMSE_LIMIT_PCT}) and its NMBE {errors.nmbe_pct:z.1f} % (limit "
        f"{findings.MONTHLY_NMBE_LIMIT_PCT})."
    )


def _fit(posterior: Posterior) -> Section:
    readings, monthly = posterior.readings, findings.monthly_errors(posterior)
    rows = [("Months or bills", *monthly)]
    if readings.is_daily:
        rows.append(("Days", *findings.fit_errors(readings.kwh, posterior.fitted.mean(axis=0))))
    found = [verdict(posterior), *posterior.warnings]
    if (metered_d := readings.lengths_d.sum()) < _NEARLY_A_YEAR_D:
        found.append(f"The readings cover only {metered_d} days, so the other seasons rest on our assumptions.")
    elif monthly.periods < 12:
        found.append("With under twelve periods to match, that verdict is easily met.")
    if posterior.season.chance > 0.9:
        off, on = posterior.season.usual_dates
        found.append(f"The heating seems to be switched off from about {off.day} {off:%B} to {on.day} {on:%B}.")
    caption = "The meter, and the physics model with the 90 % range of its draws. Baselines add its fitted error."
    errors = pd.DataFrame(rows, columns=["Summed to", "Count", "CV(RMSE) [%]", "NMBE [%]"])
    blocks: list[Block] = [
        Chart("calibration-fit", caption, partial(_draw_fit, posterior)),
        Table(
            errors,
            "Errors of the physics alone, on the readings that it was fitted to.",
            {"CV(RMSE) [%]": ".1f", "NMBE [%]": "z.1f"},
        ),
    ]
    return Section("The fit", blocks, found, f"{_subject(posterior)} {_METHOD}", _FIT_TERMS)


def _subject(posterior: Posterior) -> str:
    building, readings = posterior.prior.building, posterior.readings
    use = f" ({building.function})" if "function" in posterior.prior.stated else ""
    first, last = as_dates(readings.days[[0, -1]])
    return (
        f"A building of {building.floor_area_m2:,.0f} m² and {counted(building.storeys, 'storey')}{use}, with "
        f"{counted(len(readings), 'reading')} from {first.day} {first:%B %Y} to {last.day} {last:%B %Y}."
    )


def _inputs(posterior: Posterior, inputs: pd.DataFrame) -> Section:
    informed, unknown = (
        [_words(name) for name in inputs.loc[inputs["informed"] == is_so, "input"]] for is_so in (True, False)
    )
    found = [f"The meter informed: {listed(informed)}." if informed else "The meter informed no single input."]
    if unknown:
        found.append(f"It fixes their joint effect, but could not tell these apart: {listed(unknown)}.")

    def spans(prefix: str) -> list[str]:
        points = inputs[[f"{prefix}median", f"{prefix}low", f"{prefix}high"]].map(number)
        return ["{} ({} to {})".format(*row) for row in points.itertuples(index=False)]

    rows = {
        "Input": inputs["input"].map(_heading),
        "Before": spans("prior_"),
        "After": spans(""),
        "Informed": inputs["informed"].astype(object),
    }
    size_in = (FULL_WIDTH_IN, 0.9 + 0.24 * len(inputs))
    caption = "Each input's median and 90 % interval after the meter, on the scale of its interval before."
    blocks: list[Block] = [
        Chart("calibration-inputs", caption, partial(_draw_inputs, inputs), size_in),
        Table(
            pd.DataFrame(rows),
            "Medians and 90 % intervals. posterior.csv has the draws, which keep the inputs' correlations.",
        ),
    ]
    return Section("What the meter showed", blocks, found)


def _next(inputs: pd.DataFrame) -> Section:
    best = _ranked(inputs).head(_MEASUREMENTS_LISTED)
    means = best["input"].map(lambda name: _HOW_TO_MEASURE.get(name, "a survey"))
    rows = pd.DataFrame({"Input": best["input"].map(_heading), "How": means, "Effect [± %]": best["effect_pct"]})
    first = best.iloc[0]
    finding = (
        f"Measure the {_words(first['input'])} next ({means.iloc[0]}). Within its interval, it moves the use "
        f"by ±{first['effect_pct']:.0f} %, more than any other input."
    )
    caption = "How far the use would move if the input alone went to an end of its interval."
    return Section("What to measure next", [Table(rows, caption, {"Effect [± %]": ".0f"})], [finding])


def _method(posterior: Posterior, account: Sequence[str]) -> Section:
    convergence = posterior.convergence
    checks = [
        ("Largest R-hat", f"{convergence.r_hat:.3f}", f"at most {LARGEST_R_HAT}"),
        ("Fewest effective draws", f"{convergence.effective_draws:,.0f}", f"at least {FEWEST_EFFECTIVE_DRAWS}"),
        (
            "Emulator's error over the readings'",
            f"{convergence.emulator_error:.2f}",
            f"at most {LARGEST_EMULATOR_ERROR:g}",
        ),
    ]
    sizes = [(_ERROR_WORDS[name], 100 * size) for name, size in posterior.discrepancy.sizes.items()]
    blocks: list[Block] = [
        Table(
            pd.DataFrame(checks, columns=["Check", "Value", "Should be"]),
            f"The chains ran on an emulator of {convergence.physics_runs:,} runs of the physics model.",
        ),
        Table(
            pd.DataFrame(sizes, columns=["The meter strays from the model", "Usually by [%]"]),
            "Standard deviations, as shares of an average day's use. Intervals allow for these.",
            {"Usually by [%]": ".0f"},
        ),
        *map(Paragraph, posterior.notes),
        Details("How the tables were read", [Paragraph(line) for line in account]),
    ]
    return Section("Convergence and assumptions", blocks, terms=measures("R-hat"))


def _ranked(inputs: pd.DataFrame) -> pd.DataFrame:
    return inputs.sort_values("effect_pct", ascending=False)


def _words(name: str) -> str:
    return _OWN_WORDS[name][0] if name in _OWN_WORDS else input_words(name)


def _heading(name: str) -> str:
    words, unit = _OWN_WORDS.get(name, (input_words(name), input_unit(name)))
    return words[:1].upper() + words[1:] + (f" [{unit}]" if unit else "")


def _draw_fit(posterior: Posterior, figure: Figure) -> None:
    readings, axes = posterior.readings, figure.subplots()

    def each_day(values: np.ndarray) -> np.ndarray:
        spread = (values / readings.lengths_d) @ readings.summing()
        return np.where(readings.summing().sum(axis=0) > 0, spread, np.nan)

    days, (low, high) = as_dates(readings.days), np.quantile(posterior.fitted, [0.05, 0.95], axis=0)
    axes.fill_between(days, each_day(low), each_day(high), color=COLOURS[0], alpha=0.25, lw=0)
    width = 0.8 if readings.is_daily else 1.6
    axes.plot(days, each_day(posterior.fitted.mean(axis=0)), color=COLOURS[0], lw=width, label="Model")
    axes.plot(days, each_day(readings.kwh), color=COLOURS[1], lw=width, label="Meter")
    axes.set(ylabel="Use a day [the meter's unit]" if posterior.likely_unit else "Use a day [kWh]", ylim=(0, None))
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))
    axes.legend(ncols=2)


def _draw_inputs(inputs: pd.DataFrame, figure: Figure) -> None:
    axes, rows = figure.subplots(), np.arange(len(inputs))
    width = inputs["prior_high"] - inputs["prior_low"]
    low, median, high = ((inputs[name] - inputs["prior_low"]) / width for name in ("low", "median", "high"))
    axes.axvspan(0, 1, color=GREY, alpha=0.12, lw=0)
    for is_informed, colour, label in ((True, COLOURS[0], "Informed"), (False, GREY, "Not informed")):
        own = (inputs["informed"] == is_informed).to_numpy()
        axes.hlines(rows[own], low[own], high[own], color=colour, lw=2.5, label=label)
        axes.plot(median[own], rows[own], "o", color=colour, markersize=6)
    axes.set_yticks(rows, inputs["input"].map(_words))
    axes.set_xticks([0, 1], ["Low end before", "High end before"])
    axes.invert_yaxis()
    axes.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def _draw_portfolio(summary: pd.DataFrame, figure: Figure) -> None:
    axes, limit = figure.subplots(), findings.MONTHLY_NMBE_LIMIT_PCT
    axes.fill_between([-limit, limit], 0, findings.MONTHLY_CV_RMSE_LIMIT_PCT, color=COLOURS[2], alpha=0.15, lw=0)
    axes.plot(summary["nmbe_pct"], summary["monthly_cv_rmse_pct"], "o")
    missed = summary[summary["meets_guideline_14"].eq(False)].nlargest(_MOST_POINTS_NAMED, "monthly_cv_rmse_pct")
    for name, nmbe_pct, cv_rmse_pct in missed[["building", "nmbe_pct", "monthly_cv_rmse_pct"]].to_numpy():
        axes.annotate(name, (nmbe_pct, cv_rmse_pct), (5, 0), textcoords="offset points", va="center", parse_math=False)
    axes.set(xlabel="NMBE [%]", ylabel="CV(RMSE) [%]", ylim=(0, None))
