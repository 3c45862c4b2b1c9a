"""`write_report`: one page of all that a results folder holds."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.formats import Format
from heatbench.base.heating_unit import KWH_M2, HeatingUnit, heating_unit
from heatbench.base.progress import progress
from heatbench.base.results.corpus import CORPUS_FILE, Corpus
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.provenance import check_outputs, producing, why_stale
from heatbench.experiments.control.tables import CONTROL, CONTROL_CSV, SCORES_FILE
from heatbench.experiments.stress.tables import SCORES_CSV, STRESS, stress_path
from heatbench.model.surrogate.files import FIT, FIT_FILE, FitPlace, model_path
from heatbench.report.corpus import corpus_section
from heatbench.report.page import REPORT_FILE, Notice, Section, write_page

if TYPE_CHECKING:
    from heatbench.model.surrogate.heating_model import HeatingModel
    from heatbench.report.surrogate.fit_tables import FitTables

_FIT_ALONE = (
    "Surrogates were fitted to a table of runs, such as EnergyPlus gives. Every error on this page is against that "
    "table's own values."
)


def write_report(
    folder: PathLike | Sequence[PathLike] = "results",
    out: PathLike | None = None,
    *,
    stress: bool = True,
    unit: str = "kWh/m2",
) -> Path:
    """Draw report.html from the stages that have run in `folder`, and return its path.

    The figures go to figures/, and a fitted model's benchmark tables to scale/: in `out`, or by default in `folder`.
    A list of folders is first joined and fitted as one corpus in `out`. Without `stress`, the page leaves out any
    stress test that the folder holds. `unit` is "kWh/m2" or "GJ/m2".
    """
    shown = heating_unit(unit)
    source = _one_folder([folder] if isinstance(folder, str | os.PathLike) else list(folder), out)
    return report_folder(source, out, stress=stress, unit=shown)


def report_folder(
    source: Path, out: PathLike | None = None, *, stress: bool, unit: HeatingUnit = KWH_M2, corpus: Corpus | None = None
) -> Path:
    """`corpus` is the folder's own, if the caller holds it: a million rows are too many to hold twice."""
    fits = [place.subfolder / FIT_FILE for place in FitPlace.all_in(source)]
    results: list[PathLike] = [CORPUS_FILE, FIT_FILE, *fits, SCORES_CSV, CONTROL_CSV]
    if not any((source / name).is_file() for name in results):
        raise InputError(f"{source}: no results here. Give a folder that `run`, `simulate`, `fit` or `stress` wrote.")
    target = source if out is None else home_expanded(out)
    lock = claim(source) if os.access(source, os.W_OK) else nullcontext()  # nothing can change a read-only folder
    with lock, producing(target, "report", [REPORT_FILE], sources=results):
        with progress("Reading the results"):
            corpus = corpus or _corpus_in(source)
            sections = _sections(source, target, corpus, stress, unit)
        return write_page(target / REPORT_FILE, _title(source, corpus), sections, "A heatbench report")


def folder_sections(folder: Path) -> list[Section]:
    """The sections of the folder's page. Nothing is written."""
    return _sections(folder, None, _corpus_in(folder), True, KWH_M2)


def left_off(folder: Path) -> dict[str, str]:
    """For each of the fit, the stress test and the controllers that is stale or damaged: why, and the remedy."""
    notes = {}
    for place in FitPlace.all_in(folder):
        if cause := why_stale(folder, place.kind):
            left = "The surrogates are" if place.kind == "fit" else f"The {place.kind} is"
            notes[place.kind] = f"{left} left off the page: {cause}. Run {place.command} again."
    if (folder / SCORES_CSV).is_file() and (cause := why_stale(folder, "stress") or _stress_weather(folder)):
        notes["stress"] = f"The stress test is left off the page: {cause}. Run `heatbench stress` on its study again."
    if (folder / CONTROL_CSV).is_file() and (cause := why_stale(folder, "control") or _control_weather(folder)):
        notes["control"] = f"The controllers are left off the page: {cause}. Run `heatbench control` again."
    return notes


def _title(folder: Path, corpus: Corpus | None) -> str:
    """The study's name, or else the folder's."""
    if corpus and corpus.provenance:
        return str(corpus.provenance["name"])
    for kind, scores in ((STRESS, stress_path(folder, "scores")), (CONTROL, folder / SCORES_FILE)):
        with suppress(InputError, KeyError):  # it did not run, or its file is damaged
            return str(kind.read_parquet(scores).attrs["name"])
    return folder.resolve().name


def _corpus_in(folder: Path) -> Corpus | None:
    return Corpus.read(folder / CORPUS_FILE) if (folder / CORPUS_FILE).is_file() else None


def _one_folder(folders: list[PathLike], out: PathLike | None) -> Path:
    if len(folders) == 1:
        return home_expanded(folders[0])
    if out is None:
        raise InputError("A report of several corpora needs a folder of its own. Name one with --out.")
    from heatbench.pipeline.surrogate.fit import fit
    from heatbench.pipeline.surrogate.scale import SCALE_FILES

    check_outputs(out, "report", [REPORT_FILE])
    check_outputs(out, "scale", SCALE_FILES.values())
    fit(folders, out)
    return home_expanded(out)


def _stress_weather(folder: Path) -> str:
    return _other_weather(folder, STRESS, stress_path(folder, "scores"))


def _control_weather(folder: Path) -> str:
    return _other_weather(folder, CONTROL, folder / SCORES_FILE)


def _other_weather(folder: Path, kind: Format, scores: Path) -> str:
    """The corpus and an experiment share a page, on which a climate's name must mean one weather."""
    if not (folder / CORPUS_FILE).is_file():
        return ""
    now = (Corpus.read(folder / CORPUS_FILE).provenance or {}).get("climates", {})
    scored = kind.read_parquet(scores).attrs.get("weather_sha256", {})
    changed = [name for name, sha256 in scored.items() if name in now and now[name]["sha256"] != sha256]
    return f"the corpus has other weather for {changed[0]}" if changed else ""


def _sections(
    source: Path, target: Path | None, corpus: Corpus | None, stress: bool, unit: HeatingUnit
) -> list[Section]:
    # Each stage's code is imported only if it ran, so that a report of a corpus alone is quick.
    stale = {kind: note for kind, note in left_off(source).items() if stress or kind != "stress"}
    sections = [] if corpus is None else [_with_weather_notes(corpus_section(corpus, unit), corpus)]
    if (source / FIT_FILE).is_file() and "fit" not in stale:
        sections += _fit_sections(source, target, corpus, unit)
    for place in FitPlace.all_in(source):
        if place.kind not in ("fit", *stale):
            sections.append(_league_section(source / place.subfolder, corpus, unit)[0])
    if stress and (source / SCORES_CSV).is_file() and "stress" not in stale:
        from heatbench.report.stress.section import stress_section

        sections += filter(None, [stress_section(source)])
    if (source / CONTROL_CSV).is_file() and "control" not in stale:
        from heatbench.report.control import control_section

        sections.append(control_section(source))
    if not sections:
        raise InputError(f"{source}: nothing to report. {' '.join(stale.values()) or 'Run a study into it first.'}")
    if "fit" in stale:
        with producing(target, "scale"):
            pass  # An empty result takes the place of the old fit's tables.
    for note in stale.values():
        sections[0] = _with_caveat(sections[0], note)
    return sections


def _league_section(
    folder: Path, corpus: Corpus | None, unit: HeatingUnit
) -> tuple[Section, "FitTables", "HeatingModel"]:
    """Of the one fit whose files are in this folder."""
    from heatbench.model.surrogate.heating_model import HeatingModel
    from heatbench.report.surrogate.fit_tables import FitTables
    from heatbench.report.surrogate.league import league_section

    default = FIT.read_json(folder / FIT_FILE)["default"]
    fit, model = FitTables.read(folder), HeatingModel.load(model_path(folder, default))
    climates = fit.climates(model)
    league = league_section(fit, model.name, climates, unit)
    if corpus is None:
        league = replace(_with_caveat(league, climates.caveat), opening=_FIT_ALONE)
    elif not fit.is_of(corpus.table):
        caveat = "The surrogates were fitted to other runs than this folder's corpus. Run `fit` on it to match."
        league = _with_caveat(league, caveat)
    return league, fit, model


def _fit_sections(folder: Path, target: Path | None, corpus: Corpus | None, unit: HeatingUnit) -> list[Section]:
    from heatbench.pipeline.surrogate.scale import SCALE_FILES, tables_kwh_m2
    from heatbench.report.surrogate.scale import scale_sections
    from heatbench.report.surrogate.sensitivity import sensitivity_section

    if target:
        check_outputs(target, "scale", SCALE_FILES.values())
    league, fit, model = _league_section(folder, corpus, unit)
    climates = fit.climates(model)
    try:
        tables = tables_kwh_m2(model, target, unit)
        sections = scale_sections(model, tables, climates, unit) if "curves" in tables else []
    except InputError as error:
        return [league, Section("Size", [Notice(f"The study's factors cannot be varied one at a time: {error}")])]
    if "sensitivity" in tables:
        sections.append(sensitivity_section(tables["sensitivity"]))
    if sections and (pair := fit.entangled_factors(model)):
        caveat = (
            f"{pair[0]} and {pair[1]} move together in these runs, but the curves and shares below vary them "
            "apart. Fit again with only one of them as an input."
        )
        sections[0] = _with_caveat(sections[0], caveat)
    return [league, *sections]


def _with_weather_notes(section: Section, corpus: Corpus) -> Section:
    """Say what was filled or mended in each climate's weather."""
    climates = (corpus.provenance or {}).get("climates", {})
    notes = [Notice(f"{name}: {' '.join(about['notes'])}") for name, about in climates.items() if about.get("notes")]
    return replace(section, blocks=[*section.blocks, *notes])


def _with_caveat(section: Section, caveat: str) -> Section:
    if not caveat:
        return section
    return replace(section, blocks=[Notice(caveat), *section.blocks], findings=[caveat, *section.findings])
