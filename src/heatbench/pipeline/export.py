"""`export`: one case as files for EnergyPlus and for Ladybug Tools."""

from pathlib import Path
from typing import Any

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, replacing, typed_path
from heatbench.base.tables import refuse_overwrite
from heatbench.pipeline.simulate import Campaign
from heatbench.study.design import find_case
from heatbench.study.file import StudySource


def export(study: StudySource, case_id: str, out: PathLike = ".", **options: Any) -> list[Path]:
    """Write a case's IDF and EPW into the folder `out`, with its HBJSON or the files that a template refers to.

    The options are those of `simulate`.
    """
    campaign = Campaign.open(study, **options)
    case = find_case(campaign.cases, case_id)
    if case is None:
        raise InputError(
            f"{campaign.study.place}no case is called {case_id!r}. Take a case_id from the corpus or from --dry-run."
        )
    files = campaign.modeller.files(case) | {f"{case_id}.epw": campaign.climates[case.climate].epw_text.encode()}
    paths = [Path(out) / name for name in files]
    if template := campaign.study.file.template:
        refuse_overwrite(Path(out) / f"{case_id}.idf", campaign.study.folder / typed_path(template.idf))
    for path, content in zip(paths, files.values(), strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return paths
