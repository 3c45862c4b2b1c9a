"""Print the tables of docs/validation/stress.md from the results of `heatbench stress paper`.

Usage: python scripts/validation/validate_stress.py RESULTS_FOLDER
"""

import argparse
from pathlib import Path

import pandas as pd

from heatbench.experiments.stress.tables import (
    OTHER_EVENTS,
    SAME_EVENTS,
    STRESS,
    by_event,
    entrant_names,
    mean_errors,
    stress_path,
    what_if_errors,
)
from scripts.common.markdown_table import print_markdown

UNTUNED_CLIMATE = "Beijing"


def ratios(scores: pd.DataFrame) -> dict[str, float | str]:
    errors_k, row = mean_errors(scores), {}
    for mark in ("+", ""):
        if (direct := f"direct{mark}") in errors_k and f"paper{mark}" in errors_k:
            over_persistence = (errors_k[direct] / errors_k["persistence"]).iloc[:-1]
            row[f"{direct} / paper{mark}"] = errors_k[direct].iloc[-1] / errors_k[f"paper{mark}"].iloc[-1]
            row[f"{direct} / persistence, worst"] = f"{over_persistence.max():.2f} ({over_persistence.idxmax()})"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    folder = parser.parse_args().results
    every, effects = (STRESS.read_parquet(stress_path(folder, name)) for name in ("scores", "effects"))
    scores, effects = (table[table["climate"] == UNTUNED_CLIMATE] for table in (every, effects))
    every, normal = (table[table["model"] != "direct-events"] for table in (every, scores))
    parts = {"All climates": every, **dict(iter(every.groupby("climate", sort=False)))}
    parts |= {f"{UNTUNED_CLIMATE}, seed {seed}": rows for seed, rows in normal.groupby("seed")}
    print_markdown(pd.DataFrame({name: ratios(rows) for name, rows in parts.items()}).T, heading="Events")
    errors_k = mean_errors(normal)
    errors_k.loc["Their twins"] = mean_errors(normal, "twin_mae_k").iloc[-1]
    print_markdown(errors_k, heading="Error [K]")
    events = by_event(normal).assign(never=lambda rows: 100.0 * rows["recovery_h"].isna())
    ours = events[events["entrant"].isin(["direct", "direct+"])]
    held_pct = ours.pivot_table("coverage_90_pct", "case", "entrant", sort=False)
    held_pct.loc["Their twins"] = ours.groupby("entrant")["twin_coverage_90_pct"].mean()
    print_markdown(held_pct, dict.fromkeys(held_pct, ".0f"), "Inside 90 % interval [%]")
    measures = {"worst_k": "max", "recovery_h": "mean", "never": "mean"}
    headings = ["Worst [K]", "Time to recover [h]", "Never recovered [%]"]
    table = ours.query("entrant == 'direct+'").groupby("case", sort=False).agg(measures).set_axis(headings, axis=1)
    print_markdown(table, dict.fromkeys(headings[1:], ".0f"), "direct+")
    simulated = scores["scenario"].isin(scores.loc[scores["trained_on"] == SAME_EVENTS, "scenario"])
    compared = scores["trained_on"].isin([SAME_EVENTS, OTHER_EVENTS]) | (entrant_names(scores) == "direct+")
    if simulated.any():
        print_markdown(mean_errors(scores[simulated & compared]), heading="Error [K]")
    headings = ["Simulated effect [K]", "Error of the effect [K]", "Found [%]"]
    print_markdown(what_if_errors(effects).set_axis(headings, axis=1), {"Found [%]": ".0f"}, "HVAC off")


if __name__ == "__main__":
    main()
