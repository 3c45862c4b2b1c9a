"""Several corpora as one, and the corpus that a DataFrame stands for."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.results.corpus import Corpus, corpora_behind


def joined(corpora: Sequence[Corpus]) -> Corpus:
    """The rows of them all. Where every one was simulated, so was the whole."""
    if len(corpora) == 1:
        return corpora[0]
    table = pd.concat([corpus.table for corpus in corpora], ignore_index=True)
    table.attrs = {}
    return _with_facts_of(corpora, table)


def recognised(table: pd.DataFrame) -> Corpus:
    """A table, which may be filtered or put together from corpora, with all that is known of its rows."""
    if sources := corpora_behind(table):
        return _with_facts_of(sources, table)
    # Read from a stored corpus without `load_corpus`, it may still have its provenance.
    return Corpus(table, table.attrs.get("provenance"))


def _with_facts_of(corpora: Sequence[Corpus], table: pd.DataFrame) -> Corpus:
    folders = tuple(dict.fromkeys(folder for corpus in corpora for folder in corpus.weather_folders))
    simulated = [corpus for corpus in corpora if corpus.provenance]
    if len(simulated) < 2:
        return Corpus(table, simulated[0].provenance if simulated else None, folders)
    return Corpus(table, _joined_provenance(simulated), folders)


def _joined_provenance(corpora: Sequence[Corpus]) -> dict[str, Any]:
    studies = [study for corpus in corpora for study in corpus.studies]
    name = " + ".join(dict.fromkeys(study["name"] for study in studies))
    # By content, since many a model is called in.idf, and one that was edited keeps its name.
    templates = [study.get("template", {"sha256": "", "idf": "generated buildings"}) for study in studies]
    models = {template["sha256"]: template["idf"] for template in templates}
    if len(models) > 1:
        raise InputError(
            f"{name}: these are runs of different models or versions ({' and '.join(sorted(models.values()))}), "
            "and no input tells them apart. Fit each on its own."
        )
    provenance = {
        "name": name,
        "seed": studies[0]["seed"],
        "study": {},
        "factors": list(dict.fromkeys(factor for study in studies for factor in study["factors"])),
        "climates": {climate: about for study in studies for climate, about in study["climates"].items()},
        "versions": _versions(studies),
        "joined": [{key: value for key, value in study.items() if key != "catalog"} for study in studies],
    }
    if "template" in studies[0]:
        days = {climate: origin for study in studies for climate, origin in study["template"]["design_days"].items()}
        return provenance | {"template": studies[0]["template"] | {"design_days": days}}
    catalog = {"programs": _entries(corpora, "programs", "function"), "envelopes": _entries(corpora, "envelopes")}
    return provenance | {"catalog": catalog}


def _versions(studies: Sequence[dict[str, Any]]) -> dict[str, str]:
    packages = dict.fromkeys(package for study in studies for package in study["versions"])
    return {
        package: " and ".join(dict.fromkeys(s["versions"][package] for s in studies if package in s["versions"]))
        for package in packages
    }


def _entries(corpora: Sequence[Corpus], kind: str, column: str = "envelope") -> dict[str, Any]:
    """The programs or envelopes of them all. Each is as the first study that used it defined it."""
    known: dict[str, Any] = {}
    used: dict[str, Any] = {}
    for corpus in corpora:
        assert corpus.provenance is not None
        entries = corpus.provenance["catalog"][kind]
        known = entries | known
        for name in set(corpus.table.get(column, ())) & entries.keys():
            # Every other value of an entry is a column, so the rows themselves tell two versions apart.
            if used.setdefault(name, entries[name]).get("schedules") != entries[name].get("schedules"):
                raise InputError(
                    f"{corpus.provenance['name']}: its program {name!r} has other schedules than in the corpora "
                    "before it. Give the program a name of its own in the study, and simulate again."
                )
    return known | dict(sorted(used.items()))
