"""The climates of the shipped corpora. They hold no hourly weather, only a summary of it."""

from functools import cache

from heatbench.base.array_files import read_record
from heatbench.base.formats import Format
from heatbench.base.results.corpus import SHIPPED_FOLDER
from heatbench.model.surrogate.data.cases import Climate

CLIMATES = Format("climate summaries", 1)
CLIMATES_PATH = SHIPPED_FOLDER / "climates.npz"


@cache
def shipped_climates() -> dict[str, Climate]:
    """By the hash of the weather that each stands for."""
    return read_record(CLIMATES_PATH, CLIMATES, [Climate]) if CLIMATES_PATH.exists() else {}
