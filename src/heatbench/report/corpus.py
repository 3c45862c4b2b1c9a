"""The report's account of the corpus: what was run, what failed, and what came out."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from heatbench.base.figures import FULL_WIDTH_IN, label, panels
from heatbench.base.heating_unit import KWH_M2, HeatingUnit
from heatbench.base.results.corpus import QUICK, QUICK_NOTE, Corpus, quick_count, synthetic_climates
from heatbench.base.results.corpus_join import recognised
from heatbench.report.climates import Climates
from heatbench.report.page import Block, Chart, Details, Notice, Paragraph, Section, Table
from heatbench.report.words import counted, input_heading, input_words, listed, plain
from heatbench.sim.corpus.template_notes import template_notes
from heatbench.tables.geojson import has_footprints

_MOST_POINTS_PER_CLIMATE = 1500
_MOST_FACTORS_DRAWN = 12


def _climates(corpus: pd.DataFrame) -> Climates:
    degree_days = corpus.groupby("climate", sort=False)["hdd_k_d"].first()
    return Climates.ranked(degree_days.to_dict(), synthetic_climates(corpus))


def corpus_section(source: Corpus | pd.DataFrame, unit: HeatingUnit = KWH_M2) -> Section:
    if isinstance(source, pd.DataFrame):
        source = recognised(source)
    corpus, provenance, notes = source.table, source.provenance, template_notes(source.to_frame())
    assert provenance is not None
    climates = _climates(corpus)
    factors = [name for name in provenance["factors"] if name in corpus and corpus[name].nunique() > 1]
    # Only these columns, since each grouping copies its table, and a quick corpus may have a million rows.
    shown = corpus.filter(list(dict.fromkeys(["climate", "function", *factors, "heating_kwh_m2", "cooling_kwh_m2"])))
    ok, failed = shown[corpus["status"] == "ok"], corpus[corpus["status"] != "ok"]
    findings = _findings(ok, failed, climates, unit)
    blocks: list[Block] = [Paragraph(f"{_method(corpus)} {provenance.get('adaptive', {}).get('stopped', '')}")]
    if len(source.studies) > 1:
        blocks.append(Paragraph(f"They join the studies {listed(study['name'] for study in source.studies)}."))
    blocks += map(Notice, notes)
    if quick_count(corpus):
        findings.insert(0, QUICK_NOTE)
        blocks.insert(0, Notice(QUICK_NOTE))
    if climates.synthetic:
        findings.append(climates.caveat)
        blocks.append(Notice(climates.caveat))
    if len(failed):
        blocks += _failures(failed)
    blocks.append(_climate_table(corpus, ok, climates, unit))
    if has_footprints(corpus):
        from heatbench.report.district import district_map

        blocks.append(district_map(corpus, unit.per_kwh_m2 * corpus["heating_kwh_m2"], unit.heading))
    if len(ok) and factors:
        methods = {study["study"].get("design", {}).get("method", "factorial") for study in source.studies}
        blocks.append(_heating_chart(ok, factors, climates, methods == {"factorial"}, unit))
    if account := provenance.get("list_account"):
        blocks.append(Details("How the list of buildings was read", list(map(Paragraph, account))))
    blocks.append(Details("Factors, weather files and versions", _provenance(corpus, factors, provenance)))
    return Section("Simulations", blocks, findings, _opening(corpus, factors))


def _opening(corpus: pd.DataFrame, factors: Sequence[str]) -> str:
    quick = quick_count(corpus)
    counts = {"EnergyPlus": len(corpus) - quick, "heatbench's physics model": quick}
    engine = listed(name for name, count in counts.items() if count)
    varied = f", varying {listed(map(input_words, factors))}" if factors else ""
    return (
        f"This study simulated a year's heating of {counted(len(corpus), 'building')} with {engine}, in "
        f"{listed(_climates(corpus).names)}{varied}. A model's error here is against {engine}, not against meters."
    )


def _method(corpus: pd.DataFrame) -> str:
    bases, fidelity = listed(corpus["heating_basis"].dropna().unique()), listed(corpus["fidelity"].unique())
    settings = "with the IDF's own settings" if fidelity == "template" else f"at {fidelity} fidelity"
    engine = "the physics model" if fidelity == QUICK else "EnergyPlus"
    return (
        f"{counted(len(corpus), 'case')} in {counted(corpus['climate'].nunique(), 'climate')}, each one "
        f"year in {engine} {settings}." + (f" Heating is {bases} per m² of floor in a year." if bases else "")
    )


def _findings(ok: pd.DataFrame, failed: pd.DataFrame, climates: Climates, unit: HeatingUnit) -> list[str]:
    if ok.empty:
        return [f"Every run failed ({len(failed):,}), so there are no results. The causes are listed below."]
    median = ok.groupby("climate")["heating_kwh_m2"].median().sort_values(ascending=False)
    places = [f"{unit.text(value)} {unit.label} in {climates.title(str(name))}" for name, value in median.items()]
    levels = listed(places) if len(places) <= 3 else f"from {places[-1]} to {places[0]}"
    if failed.empty:
        return [f"Median yearly heating over {counted(len(ok), 'run')} is {levels}. No run failed."]
    return [
        f"{len(failed):,} of {len(ok) + len(failed):,} runs failed and are left out of every result here.",
        f"Median yearly heating over the rest is {levels}.",
    ]


def _failures(failed: pd.DataFrame) -> list[Block]:
    by_cause = failed.groupby(failed["failure"].fillna("unknown"), sort=False)
    causes = by_cause.agg(Runs=("case_id", "size"), Log=("log", "first"))
    causes = causes.sort_values("Runs", ascending=False).reset_index(names="Cause").head(10)
    return [
        Notice(f"{counted(len(failed), 'run')} failed. corpus.csv gives the cause and the log of each."),
        Table(causes, "The commonest causes, each with the log of one run that it stopped."),
    ]


def _climate_table(corpus: pd.DataFrame, ok: pd.DataFrame, climates: Climates, unit: HeatingUnit) -> Block:
    results = unit.converted(ok.reindex(columns=["climate", "heating_kwh_m2", "cooling_kwh_m2"])).groupby("climate")
    heating = results[f"heating{unit.column_ending}"]
    rows = pd.DataFrame(
        {
            "Degree days [K d]": corpus.groupby("climate")["hdd_k_d"].first(),
            "Runs": results.size().reindex(climates.names, fill_value=0),
            "Least heating": heating.min(),
            "Median heating": heating.median(),
            "Most heating": heating.max(),
            "Median cooling": results[f"cooling{unit.column_ending}"].median(),
        }
    ).reindex(climates.names)
    table = Table(
        rows.rename(index=climates.title).reset_index(names="Climate"),
        f"Finished runs, in {unit.label} a year. Heating degree days have a base of 18.3 °C.",
        dict.fromkeys(rows, f",.{unit.decimals}f") | {"Degree days [K d]": ",.0f", "Runs": ","},
    )
    return Details(f"All {len(rows)} climates", [table]) if climates.caption else table


def _heating_chart(
    ok: pd.DataFrame, factors: Sequence[str], climates: Climates, is_factorial: bool, unit: HeatingUnit
) -> Chart:
    """Against floor area, by function; or, where the study does not vary the area, against each factor."""
    if "floor_area_m2" in factors:
        groups = ok.groupby("function", sort=False) if "function" in ok else [("", ok)]
        views = [(str(function), "floor_area_m2", runs) for function, runs in groups]
        name, against = "heating-by-floor-area", "floor area"
    else:
        views = [("", factor, ok) for factor in factors]
        name, against = "heating-by-factor", "each factor"
    views = views[:_MOST_FACTORS_DRAWN]
    lines = "; lines join the medians" if is_factorial else ""
    caption = f"Simulated heating against {against}. Each point is a run{lines}.{climates.caption}"
    height_in = 0.7 + 2.3 * -(-len(views) // 3)
    return Chart(name, caption, partial(_draw_views, views, climates, is_factorial, unit), (FULL_WIDTH_IN, height_in))


def _draw_views(
    views: Sequence[tuple[str, str, pd.DataFrame]],
    climates: Climates,
    is_factorial: bool,
    unit: HeatingUnit,
    figure: Figure,
) -> None:
    all_axes = panels(figure, len(views), sharey=True)
    for axes, (title, factor, runs) in zip(all_axes, views, strict=True):
        _draw_runs(axes, runs, factor, climates, is_factorial, unit)
        axes.set(title=label(title), xlabel=input_heading(factor))
    for axes in all_axes[::3]:
        axes.set(ylabel=unit.heading, ylim=(0, None))
    climates.add_legend(figure)


def _draw_runs(
    axes: Axes, runs: pd.DataFrame, factor: str, climates: Climates, is_factorial: bool, unit: HeatingUnit
) -> None:
    if factor == "floor_area_m2":
        axes.set_xscale("log")
    if runs[factor].dtype.kind not in "iuf":
        places = {level: place for place, level in enumerate(runs[factor].unique())}
        axes.set_xticks(range(len(places)), map(label, places), rotation=25, ha="right")
        runs = runs.assign(**{factor: runs[factor].map(places)})
    for name in climates.drawn:
        here, style = runs[runs["climate"] == name], climates.style(name)
        shown = here.sample(min(len(here), _MOST_POINTS_PER_CLIMATE), random_state=0)
        axes.plot(
            shown[factor],
            unit.per_kwh_m2 * shown["heating_kwh_m2"],
            linestyle="none",
            markersize=3 if len(here) > 30 else 4,
            markeredgewidth=0,
            alpha=0.35 if len(here) > 30 else 0.75,
            rasterized=len(here) > 300,
            **style,
        )
        # Medians of unlike sets of buildings would draw a trend that is not there.
        if is_factorial and here.groupby(factor).size().nunique() == 1:
            median = unit.per_kwh_m2 * here.groupby(factor)["heating_kwh_m2"].median()
            axes.plot(median.index, median, color=style["color"])


def _provenance(corpus: pd.DataFrame, factors: Sequence[str], provenance: Mapping[str, Any]) -> list[Block]:
    varied = [(input_heading(name), _levels(corpus[name])) for name in factors]
    weather = [(name, item["source"], item["sha256"][:16]) for name, item in provenance["climates"].items()]
    versions = ", ".join(f"{name} {version}" for name, version in provenance["versions"].items())
    return [
        *([Table(pd.DataFrame(varied, columns=["Factor", "Values"]))] if varied else []),
        Table(pd.DataFrame(weather, columns=["Climate", "Weather", "Start of SHA-256"])),
        Paragraph(f"Seed {provenance['seed']}. {versions}."),
    ]


def _levels(column: pd.Series) -> str:
    levels = sorted(column.dropna().unique().tolist())
    if column.dtype.kind in "iuf" and len(levels) > 6:
        return f"{len(levels):,} values from {plain(levels[0])} to {plain(levels[-1])}"
    return listed(levels)
