"""`write_report`: one page of all that a results folder holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from heatbench.base.corpus import CORPUS, CORPUS_FILE
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.formats import Format
from heatbench.base.progress import progress
from heatbench.model.forecast.stress_tables import SCORES_CSV
from heatbench.model.surrogate.files import FIT_FILE
from heatbench.report.corpus import corpus_section
from heatbench.report.page import FIGURES_FOLDER, REPORT_FILE, Notice, Section, figure_stems, write_page

_FIGURE_LIST = Format("figure list", 1)
_FIGURE_LIST_FILE = ".report.json"


def write_report(folder: PathLike = "results", *, stress: bool = True) -> Path:
    """Draw report.html from the stages that have run in `folder`, and return its path.

    The figures go to figures/, and a fitted model's benchmark tables to scale/. Without `stress`, the page
    leaves out any stress test that the folder holds.
    """
    # Each stage's code is imported only if it ran, so that a report of a corpus alone is quick.
    folder = home_expanded(folder)
    with progress("Reading the results"):
        corpus = CORPUS.read_parquet(folder / CORPUS_FILE) if (folder / CORPUS_FILE).is_file() else None
        sections = [] if corpus is None else [corpus_section(corpus)]
        if (folder / FIT_FILE).is_file():
            sections += _fit_sections(folder, corpus)
        if stress and (folder / SCORES_CSV).is_file():
            from heatbench.report.stress import stress_section

            sections += filter(None, [stress_section(folder)])
    if not sections:
        raise InputError(f"{folder}: no results here. Give a folder that `run`, `simulate`, `fit` or `stress` wrote.")
    name = folder.resolve().name if corpus is None else corpus.attrs["provenance"]["name"]
    page = write_page(folder / REPORT_FILE, name, sections, "A heatbench report")
    _remove_stale_figures(folder / FIGURES_FOLDER, sections)
    return page


def _remove_stale_figures(folder: Path, sections: Sequence[Section]) -> None:
    """Those that the last report drew and this one did not. The folder's other files are not ours to remove."""
    stems = [stem for section in sections for stem in figure_stems(section.blocks)]
    with suppress(InputError):  # there was no last report
        stale = set(_FIGURE_LIST.read_json(folder / _FIGURE_LIST_FILE)["stems"]) - set(stems)
        for path in list(folder.iterdir()):
            if path.stem in stale and path.suffix in (".svg", ".png"):
                path.unlink()
    _FIGURE_LIST.write_json(folder / _FIGURE_LIST_FILE, {"stems": stems})


def _fit_sections(folder: Path, corpus: pd.DataFrame | None) -> list[Section]:
    from heatbench.model.surrogate.heating_model import HeatingModel
    from heatbench.pipeline.scale import analyse_scale
    from heatbench.report.fit_results import FitResults
    from heatbench.report.league import league_section
    from heatbench.report.scale import scale_sections
    from heatbench.report.sensitivity import sensitivity_section

    fit, model = FitResults.read(folder), HeatingModel.load(folder)
    climates = fit.climates(model)
    league = league_section(fit, climates)
    if corpus is None:
        league = _with_caveat(league, climates.caveat)
    elif not fit.is_of(corpus):
        caveat = "The surrogates were fitted to other runs than this folder now holds. Run `fit` again."
        league = _with_caveat(league, caveat)
    try:
        tables = analyse_scale(model, folder)
        sections = scale_sections(model, tables, climates) if "curves" in tables else []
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


def _with_caveat(section: Section, caveat: str) -> Section:
    if not caveat:
        return section
    return replace(section, blocks=[Notice(caveat), *section.blocks], findings=[caveat, *section.findings])
