"""`load_corpus`: a corpus that came with heatbench, or the one in a results folder."""

from pathlib import Path

import pandas as pd

from heatbench.base.corpus import CORPUS, CORPUS_FILE, SHIPPED_FOLDER
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike

_SHIPPED_CORPORA = SHIPPED_FOLDER / "corpora"


def corpus_path(source: PathLike) -> Path:
    """The Parquet file of a results folder, or of a shipped corpus by its name."""
    shipped = {path.stem: path for path in _SHIPPED_CORPORA.glob("*.parquet")}
    # A name given as text means the shipped corpus even where a folder is so named; "./paper" means the folder.
    if source in shipped:
        return shipped[str(source)]
    path = Path(source) if Path(source).is_file() else Path(source) / CORPUS_FILE
    if not path.exists():
        raise InputError(
            f"{source}: no corpus here. Give a folder that `simulate` wrote, or one of: {', '.join(sorted(shipped))}."
        )
    return path


def load_corpus(source: PathLike = "paper") -> pd.DataFrame:
    """One row per case. `attrs["provenance"]` holds the study, the versions and the weather's hashes."""
    path = corpus_path(source)
    if path.suffix.lower() != ".parquet":
        raise InputError(f"{path}: not a stored corpus. Give a results folder, or its {CORPUS_FILE}.")
    corpus = CORPUS.read_parquet(path)
    corpus.attrs["folder"] = str(path.parent.resolve())  # where `fit` finds the weather
    return corpus
