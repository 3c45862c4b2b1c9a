"""The report's account of closed-loop control: what each controller pays in energy for its comfort."""

from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.dates as dates
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from heatbench.base.figures import FULL_WIDTH_IN, GREY, MARKERS, label, panels
from heatbench.base.results.corpus import synthetic_climates
from heatbench.experiments.control.tables import CONTROL, SCORES_FILE, by_controller, in_scenarios
from heatbench.experiments.stress.tables import scenario_names
from heatbench.report.glossary import CONTROLLERS, GlossaryEntry, scenario_terms
from heatbench.report.model_styles import model_style
from heatbench.report.page import Block, Chart, Details, Notice, Paragraph, Section, Table
from heatbench.report.words import counted, listed
from heatbench.study.control import NORMAL_WEEK

_HEADINGS = {
    "energy_kwh_m2": "Energy [kWh/m²]",
    "discomfort_k_h": "Discomfort [K h]",
    "on_time_pct": "On time [%]",
    "run_h": "Run hours",
    "oracle_saving_pct": "Of the oracle's saving [%]",
}
_FORMATS = dict(zip(_HEADINGS.values(), (".3f", ".2f", ".0f", ".1f", ".0f"), strict=True))
_MOST_PANELS = 12
_USE_SHADE = "#f3f4f6"
_OPENING = "Controllers switched the plant of rooms simulated in EnergyPlus, to have them comfortable on time."
_METHOD = (
    "Each controller switched the same simulated rooms, at the same set point, after the same weeks under a timer. "
    "Energy is the heating or cooling that the plant delivered. Discomfort sums how far the true temperature lay short "
    "of the comfort band in the hours of use. A morning is on time if the room is in the band when use starts."
)
_ORACLE = "The oracle knows the true room and all that will happen; the others have only its sensor and its timetable."
_SAVING = "The saving is counted from the timer that is as punctual, interpolated between the timers that ran."
_LINEAR_UP_TO_K_H = 1  # less discomfort than this, in a whole run, is hardly felt
_DISCOMFORT_TICKS_K_H = (0, 0.5, 1, 3, 10, 30, 100, 300, 1000, 10_000)


def control_section(folder: Path) -> Section:
    scores = CONTROL.read_parquet(folder / SCORES_FILE)
    normal, stressed = scores[scores["scenario"] == NORMAL_WEEK], in_scenarios(scores)
    by_case = {name: by_controller(rows) for name, rows in scores.groupby(_case_names(scores), sort=False)}
    styles = _styles(scores)
    has_oracle = (scores["kind"] == "oracle").any()
    saving = _SAVING if has_oracle else ""
    blocks: list[Block] = [Paragraph(f"{_METHOD} {_ORACLE}" if has_oracle else _METHOD)]
    if synthetic := synthetic_climates(scores):
        blocks.append(Notice(f"The weather of {listed(synthetic)} is synthetic."))
    blocks += [
        _trade_off_chart(by_case, styles),
        Table(_shown(by_controller(normal)), f"Normal weeks: the mean of a run. {saving}", _FORMATS),
        _morning_chart(CONTROL.read_parquet(folder / normal["file"].iloc[0]), normal.iloc[0], styles),
    ]
    if len(stressed):
        every = pd.concat(_shown(table).assign(Scenario=name) for name, table in by_case.items())
        columns = ["Scenario", *every.columns.drop("Scenario")]
        blocks.append(Details("Every scenario and controller", [Table(every[columns], saving, _FORMATS)]))
    return Section(
        "Controllers in closed loop", blocks, _findings(by_controller(normal), stressed), _OPENING, _terms(scores)
    )


def _terms(scores: pd.DataFrame) -> list[GlossaryEntry]:
    """Timers differ only in their lead, so one entry serves them all."""
    kinds = scores.groupby(scores["controller"].mask(scores["kind"] == "timer", "timer"), sort=False)["kind"].first()
    controllers = [GlossaryEntry(str(name), CONTROLLERS[kind]) for name, kind in kinds.items() if kind in CONTROLLERS]
    # The scores keep only a scenario's name, which is its kind unless the study chose another.
    return [*controllers, *scenario_terms({name: name for name in scores["scenario"].unique()})]


def _case_names(scores: pd.DataFrame) -> pd.Series:
    names = scenario_names(scores)
    return names if scores["duty"].nunique() == 1 else names + ", " + scores["duty"]


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    return (
        table[list(_HEADINGS)]
        .dropna(axis="columns", how="all")
        .rename(columns=_HEADINGS)
        .rename_axis("Controller")
        .reset_index()
    )


def _findings(normal: pd.DataFrame, stressed: pd.DataFrame) -> list[str]:
    """The controllers that could be installed, against the timer that wastes least without being later."""
    found, timers = [], normal[normal["kind"] == "timer"].sort_values("energy_kwh_m2").dropna(subset="on_time_pct")
    for name, row in normal[~normal["kind"].isin(["timer", "oracle"])].dropna(subset="on_time_pct").iterrows():
        text = (
            f"In normal weeks, {name} was on time on {row['on_time_pct']:.0f} % of "
            f"{counted(row['mornings'], 'morning')}, with {row['discomfort_k_h']:.2f} K h of discomfort"
        )
        if row["timer_kwh_m2"] > 0:
            text += f" and {_less_or_more(row['energy_kwh_m2'], row['timer_kwh_m2'])} energy than a timer as punctual"
        elif len(timers) and timers["energy_kwh_m2"].min() > 0:
            nearest = (timers["on_time_pct"] - row["on_time_pct"]).abs().idxmin()
            timer_kwh_m2, timer_pct = timers.loc[nearest, ["energy_kwh_m2", "on_time_pct"]]
            text += f" and {_less_or_more(row['energy_kwh_m2'], timer_kwh_m2)} energy than {nearest}"
            text += f", which was on time on {timer_pct:.0f} %"
        found.append(f"{text}.")
    rivals = stressed[~stressed["kind"].isin(["timer", "oracle"])]
    if rivals["controller"].nunique() > 1:
        means = by_controller(rivals)["discomfort_k_h"].sort_values()
        ranked = listed(f"{name} {discomfort_k_h:.1f}" for name, discomfort_k_h in means.items())
        found.append(f"In the scenarios, the mean discomfort in K h was: {ranked}.")
    return found


def _less_or_more(energy_kwh_m2: float, other_kwh_m2: float) -> str:
    saved_pct = 100 * (1 - energy_kwh_m2 / other_kwh_m2)
    return f"{abs(saved_pct):.1f} % {'less' if saved_pct >= 0 else 'more'}"


def _styles(scores: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Timers are grey and the oracle is black, so that the colours go to the contest."""
    kinds = scores.groupby("controller", sort=False)["kind"].first()
    styles = {name: {"color": GREY, "marker": "."} for name in kinds.index[kinds == "timer"]}
    contenders = kinds.index[~kinds.isin(["timer", "oracle"])]
    for number, name in enumerate(contenders):
        styles[name] = {"color": model_style(name, contenders)["color"], "marker": MARKERS[number % len(MARKERS)]}
    return styles | {name: {"color": "black", "marker": "*"} for name in kinds.index[kinds == "oracle"]}


def _trade_off_chart(by_case: dict[str, pd.DataFrame], styles: dict[str, dict[str, Any]]) -> Chart:
    caption = "Energy against discomfort, as the mean of a run. The lower left is best. Timers are grey."
    caption += f" Above {_LINEAR_UP_TO_K_H} K h, the scale is logarithmic."
    if len(by_case) > _MOST_PANELS:
        caption += f" The first {_MOST_PANELS} scenarios are drawn."
    drawn = dict(list(by_case.items())[:_MOST_PANELS])
    height_in = 3.4 if len(drawn) <= 2 else 0.8 + 2.2 * -(-len(drawn) // 3)
    draw = partial(_draw_trade_offs, by_case=drawn, styles=styles)
    return Chart("control-energy-discomfort", caption, draw, (FULL_WIDTH_IN, height_in))


def _draw_trade_offs(figure: Figure, by_case: dict[str, pd.DataFrame], styles: dict[str, dict[str, Any]]) -> None:
    grid = panels(figure, len(by_case))
    for axes, (case, table) in zip(grid, by_case.items(), strict=True):
        timers = table[table["kind"] == "timer"].sort_values("energy_kwh_m2")
        if len(timers):
            axes.plot(timers["energy_kwh_m2"], timers["discomfort_k_h"], ".-", color=GREY, lw=1, ms=7, label="timers")
        for name, row in table.iterrows():
            point = row["energy_kwh_m2"], row["discomfort_k_h"]
            if row["kind"] == "timer":
                text = label(str(name).removeprefix("timer "))
                axes.annotate(
                    text, point, (0, 5), textcoords="offset points", ha="center", color=GREY, fontsize="small"
                )
            else:
                axes.plot(*point, linestyle="", markersize=7, alpha=0.85, label=label(name), **styles[str(name)])
        axes.set_title(label(case))
        axes.set_yscale("symlog", linthresh=_LINEAR_UP_TO_K_H)
        axes.yaxis.set_major_locator(FixedLocator(_DISCOMFORT_TICKS_K_H))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_ylim(-0.1, max(1.2 * _LINEAR_UP_TO_K_H, 2 * table["discomfort_k_h"].max()))
        axes.margins(x=0.14)
        axes.locator_params("x", nbins=4)
        axes.tick_params(labelbottom=True)
    figure.supxlabel("Energy [kWh/m²]", fontsize="medium")
    figure.supylabel("Discomfort [K h]", fontsize="medium")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)


def _morning_chart(runs: pd.DataFrame, about: pd.Series, styles: dict[str, dict[str, Any]]) -> Chart:
    first_use = runs["time"][runs["in_use"]].min() if runs["in_use"].any() else runs["time"].min()
    day = runs[runs["time"].dt.date == first_use.date()]
    caption = (
        f"The first day of use in {about['climate']}'s first room: the true temperature, and when each controller "
        "ran. The hours of use are shaded, and the dotted line is the edge of the comfort band."
    )
    draw = partial(_draw_day, day=day, styles=styles)
    return Chart("control-day", caption, draw, (FULL_WIDTH_IN, 2.8 + 0.18 * len(styles)))


def _draw_day(figure: Figure, day: pd.DataFrame, styles: dict[str, dict[str, Any]]) -> None:
    above, below = figure.subplots(2, sharex=True, height_ratios=(2.4, 0.18 * len(styles) + 0.1))
    for row, (name, style) in enumerate(styles.items()):
        run = day[day["controller"] == name]
        above.plot(run["time"], run["room_true_c"], color=style["color"], lw=0.7 if style["color"] == GREY else 1.4)
        running = run["hvac_on"].to_numpy(bool)
        below.fill_between(run["time"], row - 0.3, row + 0.3 - 0.6 * ~running, step="post", color=style["color"], lw=0)
    above.plot(run["time"], run["reach_c"], ":", color="black", lw=1)
    for axes in (above, below):
        _shade_use(axes, run)
    above.set_ylabel("Room temperature [°C]")
    below.set_yticks(range(len(styles)), map(label, styles))
    below.invert_yaxis()
    below.xaxis.set_major_formatter(dates.DateFormatter("%H:%M"))


def _shade_use(axes: Axes, run: pd.DataFrame) -> None:
    whole_height = axes.get_xaxis_transform()
    axes.fill_between(run["time"], 0, 1, where=run["in_use"], transform=whole_height, color=_USE_SHADE, zorder=0, lw=0)
