"""Check the heating paper's findings on scale under two storey rules.

python scripts/validation/check_scale_findings.py [--figure STEM]

The default rule has the shipped `paper` corpus's EnergyPlus runs, and the other the shipped model's predictions.
Each check takes `heating`, by floor area and climate, for a verdict and its evidence.
"""

import argparse
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import heatbench
from heatbench.base.figures import panels, save_figure
from heatbench.model.surrogate.analysis.scale_trend import (
    PER_1000_M2,
    PER_DOUBLING,
    THRESHOLDS,
    Trend,
    transition_sizes,
)
from heatbench.report.climates import Climates
from heatbench.report.words import AREA_LABEL, HEATING_LABEL

CLIMATES = {
    "Harbin": "CHN_Heilongjiang.Harbin.509530_CSWD",
    "Beijing": "CHN_Beijing.Beijing.545110_CSWD",
    "Shanghai": "CHN_Shanghai.Shanghai.583620_CSWD",
}
# The paper's case is heatbench's default: an office with a window ratio of 0.25 and 100 W a person.
REFERENCE_CASE = "function == 'office' and wwr == 0.25 and activity_w == 100"
STOREY_RULES = ("Storeys grow with area (EnergyPlus)", "Always 3 storeys (surrogate)")
STAGES_M2 = (100, 1000, 3000, 5000, 20_000, 100_000)

Verdict = tuple[bool, str]


def at(heating: pd.DataFrame, area_m2: float) -> pd.Series:
    return heating.apply(lambda curve: np.interp(np.log(area_m2), np.log(curve.index), curve))


def saving_per_doubling(heating: pd.DataFrame, start_m2: float, end_m2: float) -> pd.Series:
    return (at(heating, start_m2) - at(heating, end_m2)) / np.log2(end_m2 / start_m2)


def each(values: Iterable[float], spec: str = ".1f") -> str:
    return " / ".join(format(value, spec) for value in values)


def transitions(heating: pd.DataFrame) -> pd.DataFrame:
    """Sizes by threshold and climate. One that the sweep never reaches is infinite, one before it 0."""
    curves = heating.melt(value_name="heating_kwh_m2", ignore_index=False).reset_index()
    found = transition_sizes(curves.assign(function="office"))
    found["size"] = found["floor_area_m2"].fillna(found["reached"].map({"never": np.inf, "before": 0}))
    return found.pivot_table(index=["measure", "threshold"], columns="climate", values="size", sort=False)


def sizes(areas_m2: Iterable[float]) -> str:
    return " / ".join({np.inf: "over 100,000", 0: "under 100"}.get(area, f"{area:,.0f}") for area in areas_m2)


def falls(heating: pd.DataFrame) -> Verdict:
    """Heating per m2 is lower in large buildings"""
    fall_pct = 100 * (1 - heating.iloc[-1] / heating.iloc[0])
    return (fall_pct > 0).all(), f"by {each(fall_pct, '.0f')} %"


def falls_continuously(heating: pd.DataFrame) -> Verdict:
    """It falls at every step in size"""
    rises = (heating.diff() > 0).sum()
    return not rises.any(), f"it rises at {each(rises, 'd')} of {len(heating) - 1} steps"


def keeps_order(heating: pd.DataFrame) -> Verdict:
    """Harbin is above Beijing, and Beijing above Shanghai"""
    ordered = (heating.diff(axis=1).iloc[:, 1:] < 0).all(axis=1)
    return ordered.all(), f"at {ordered.sum()} of {len(heating)} sizes"


def climate_dominates(heating: pd.DataFrame) -> Verdict:
    """Climate explains more of the variance than size"""
    by_climate, by_size = (100 * heating.mean(axis=k).var(ddof=0) / heating.to_numpy().var() for k in (0, 1))
    return by_climate > by_size, f"{by_climate:.0f} % against {by_size:.0f} %"


def small_is_sensitive(heating: pd.DataFrame) -> Verdict:
    """The fall is steepest below 1000 m2, even per doubling"""
    stages = pd.DataFrame(saving_per_doubling(heating, *stage) for stage in pairwise(STAGES_M2))
    share_pct = 100 * (heating.iloc[0] - at(heating, 1000)) / (heating.iloc[0] - heating.iloc[-1])
    return (stages.idxmax() == 0).all(), f"{each(share_pct, '.0f')} % of the whole fall"


def speeds_up(heating: pd.DataFrame, area_m2: float) -> Verdict:
    below = saving_per_doubling(heating, area_m2 / 2, area_m2)
    above = saving_per_doubling(heating, area_m2, area_m2 * 2)
    return (above > below).all(), f"the doubling below saves {each(below)}, the one above {each(above)}"


def speeds_up_at_1000(heating: pd.DataFrame) -> Verdict:
    """The fall speeds up at 1000 m2"""
    return speeds_up(heating, 1000)


def speeds_up_at_3000(heating: pd.DataFrame) -> Verdict:
    """The fall speeds up at 3000 m2"""
    return speeds_up(heating, 3000)


def weakens(heating: pd.DataFrame) -> Verdict:
    """It is slower from 5000 to 20,000 m2 than from 1000 to 5000"""
    before, after = saving_per_doubling(heating, 1000, 5000), saving_per_doubling(heating, 5000, 20_000)
    return (after < before).all(), f"a doubling saves {each(after)} against {each(before)}"


def levels_off(heating: pd.DataFrame) -> Verdict:
    """Beyond 20,000 m2 it is almost flat (under a tenth of the whole fall)"""
    rest = at(heating, 20_000) - heating.iloc[-1]
    share_pct = 100 * rest / (heating.iloc[0] - heating.iloc[-1])
    own_pct = 100 * rest / at(heating, 20_000)
    return (share_pct < 10).all(), f"{each(share_pct, '.0f')} %, yet {each(own_pct, '.0f')} % of the heating there"


def gaps_narrow(heating: pd.DataFrame) -> Verdict:
    """Gaps between climates narrow with size"""
    gaps = -heating.diff(axis=1).iloc[[0, -1], 1:]
    ends = heating.iloc[[0, -1]]
    gap, ratio = (
        (ends["Harbin"] - ends["Shanghai"]).to_numpy(),
        (ends["Harbin"] / ends["Shanghai"]).to_numpy(),
    )
    return (gaps.iloc[1] < gaps.iloc[0]).all(), (
        f"Harbin to Shanghai, from {gap[0]:.0f} to {gap[1]:.0f}; as a ratio, from {ratio[0]:.1f} to {ratio[1]:.1f}"
    )


def persists_absolutely(heating: pd.DataFrame) -> Verdict:
    """The effect lasts longer in the cold, in kWh/m2"""
    found = transitions(heating).sort_index().loc[PER_DOUBLING, 5]
    return (found.diff().iloc[1:] < 0).all(), f"a doubling saves 5 until {sizes(found)} m2"


def persists_relatively(heating: pd.DataFrame) -> Verdict:
    """The effect lasts longer in the cold, as a share"""
    saving_pct = 100 * (1 - heating.iloc[-1] / at(heating, 50_000))
    return (saving_pct.diff().iloc[1:] < 0).all(), f"the last doubling saves {each(saving_pct, '.0f')} %"


def shares_transitions(heating: pd.DataFrame) -> Verdict:
    """Transitions lie at like sizes in all climates (within a factor of 2)"""
    found = transitions(heating).sort_index().loc[PER_1000_M2, 5]
    return max(found) < 2 * min(found), f"a further 1000 m2 saves 5 until {sizes(found)} m2"


CHECKS = (
    *(falls, falls_continuously, keeps_order, climate_dominates, small_is_sensitive),
    *(speeds_up_at_1000, speeds_up_at_3000, weakens, levels_off, gaps_narrow),
    *(persists_absolutely, persists_relatively, shares_transitions),
)


def trend_misfit_pct(curve: pd.Series) -> float:
    trend = Trend.fit(curve.index, curve).heating_kwh_m2(curve.index.to_numpy())
    return 100 * np.sqrt(((trend / curve - 1) ** 2).mean())


def print_table(heading: str, rows: dict[str, list[str]]) -> None:
    print(f"| {heading} | {' | '.join(STOREY_RULES)} |\n| --- | --- | --- |")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def draw(sweeps: dict[str, pd.DataFrame], figure: Figure) -> None:
    climates = Climates(tuple(CLIMATES))
    for axes, (rule, heating) in zip(panels(figure, 2, sharey=True), sweeps.items(), strict=True):
        for name, curve in heating.items():
            style, area_m2 = climates.style(name), curve.index.to_numpy()
            axes.plot(area_m2, curve, linestyle="none", markersize=3, **style)
            axes.plot(area_m2, Trend.fit(area_m2, curve).heating_kwh_m2(area_m2), color=style["color"], lw=0.8)
        axes.set(xscale="log", xlabel=AREA_LABEL, title=rule)
    figure.axes[0].set(ylabel=HEATING_LABEL, ylim=(0, None))
    climates.add_legend(figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--figure", type=Path, help="draw the sweep to this path, plus .svg and .png")
    options = parser.parse_args()

    growing = heatbench.load_corpus("paper").query(REFERENCE_CASE)
    inputs = growing[["climate", "function", "floor_area_m2", "wwr", "window_u_w_m2k"]]
    low = heatbench.predict(inputs, storeys=3)
    sweeps = {
        rule: corpus.pivot(index="floor_area_m2", columns="climate", values="heating_kwh_m2")[list(CLIMATES)]
        for rule, corpus in zip(STOREY_RULES, (growing, low), strict=True)
    }

    curves = list(sweeps.values())
    print(f"Triples are {' / '.join(CLIMATES)}. Heating and savings are in kWh/m2.\n")
    verdicts = {check.__doc__: [check(heating) for heating in curves] for check in CHECKS}
    print_table(
        "Finding",
        {name: [f"**{'Holds' if ok else 'Fails'}**: {why}" for ok, why in pair] for name, pair in verdicts.items()},
    )
    found = [transitions(heating) for heating in curves]
    print_table(
        "Size [m2] from which",
        {f"`{rule[0]}` < {rule[1]}": [sizes(table.T[rule]) for table in found] for rule in THRESHOLDS},
    )
    print_table(
        "Heating",
        {f"At {area:,} m2": [each(at(heating, area)) for heating in curves] for area in STAGES_M2}
        | {"The trend's RMS error [%]": [each(heating.apply(trend_misfit_pct)) for heating in curves]},
    )
    if options.figure:
        save_figure(partial(draw, sweeps), options.figure, (7.2, 3.0))


if __name__ == "__main__":
    main()
