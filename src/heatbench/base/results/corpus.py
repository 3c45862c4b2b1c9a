"""The corpus: the simulator writes it, and models and reports read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from heatbench.base.errors import InputError
from heatbench.base.formats import Format

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

CORPUS = Format("corpus", 1)
CORPUS_FILE = "corpus.parquet"
SHIPPED_FOLDER = Path(__file__).parents[2] / "shipped"

# The fidelity of rows that the physics model gave, and what is said wherever they are shown.
QUICK = "quick"
QUICK_NOTE = "Fidelity is quick: these are the physics model's estimates, not EnergyPlus runs."

# The most that `fit` takes.
MOST_RUNS = 200_000
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Together these tell a run from those of any other study.
RUN_KEYS = ["case_id", "weather_sha256"]
_RUN_KEYS_AND_RESULT = [*RUN_KEYS, "heating_kwh_m2"]


@dataclass(frozen=True)
class Corpus:
    """A table of runs, and the facts about them that no column holds."""

    table: "pd.DataFrame"
    # The study, its catalog and the versions. None for a table that heatbench did not simulate.
    provenance: dict[str, Any] | None = None
    # The results folders that may keep the rows' weather.
    weather_folders: tuple[Path, ...] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        table = CORPUS.read_parquet(path)
        provenance, table.attrs = table.attrs.get("provenance"), {}
        return cls(table, provenance, (path.parent.resolve(),))

    @classmethod
    def read_large(cls, path: Path) -> Self:
        """A corpus that was just written. Read a column at a time, it is not held twice over."""
        import pandas as pd
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as file:
            columns = {name: file.read([name], use_threads=False)[0].to_pandas() for name in file.schema_arrow.names}
        return cls.of_file(path, pd.DataFrame(columns, copy=False))

    @classmethod
    def of_file(cls, path: Path, table: "pd.DataFrame") -> Self:
        """The corpus that was just written here, whose rows are at hand."""
        import pandas as pd

        return cls(table, pd.read_parquet(path, columns=[]).attrs["provenance"], (path.parent.resolve(),))

    def write(self, path: Path) -> None:
        CORPUS.write_parquet(path, self._with_attrs())

    def to_frame(self) -> "pd.DataFrame":
        """The table as public functions return it. `corpora_behind` will know its rows, whatever pandas does."""
        if self.provenance and set(RUN_KEYS) <= set(self.table):
            keys = self.table.filter(_RUN_KEYS_AND_RESULT)
            keys.attrs = {}
            place = (self.weather_folders, self.provenance["name"])
            _handed_out.pop(place, None)
            _handed_out[place] = Corpus(keys, self.provenance, self.weather_folders)
        return self._with_attrs()

    @property
    def studies(self) -> list[dict[str, Any]]:
        """The provenance of each study whose runs are here."""
        if self.provenance is None:
            return []
        return self.provenance.get("joined", [self.provenance])

    @property
    def set_inputs(self) -> dict[str, set[str]]:
        """For each climate, the names that its study gave a value, even if that value is the default."""
        names: dict[str, set[str]] = {}
        for provenance in self.studies:
            study = provenance.get("study", {})
            for climate, entry in study.get("climates", {}).items():
                own = entry if isinstance(entry, dict) else ()
                names.setdefault(climate, set()).update(study.get("factors", ()), own)
        return names

    def _with_attrs(self) -> "pd.DataFrame":
        frame = self.table.copy(deep=False)
        frame.attrs = {"provenance": self.provenance} if self.provenance else {}
        return frame


# The keys of the corpora that this process gave out as DataFrames, oldest first. A DataFrame cannot carry its own
# provenance: `concat`, `merge` and others drop `attrs`.
_handed_out: dict[tuple[tuple[Path, ...], str], Corpus] = {}


def corpora_behind(table: "pd.DataFrame") -> list[Corpus]:
    """The corpora given out by `to_frame` that the table has rows of, each with those rows alone.

    The table's index must be unique.
    """
    if not set(RUN_KEYS) <= set(table):
        return []
    unclaimed = table.filter(_RUN_KEYS_AND_RESULT)
    unclaimed.attrs = {}
    # Studies can share cases. The likeliest source of a row has its result too, most of the table, and came last.
    likeliest_first = list(reversed(_handed_out.values()))
    likeliest_first.sort(key=lambda corpus: -_is_among(unclaimed, corpus, RUN_KEYS).sum())
    found = []
    for keys in (list(unclaimed), RUN_KEYS):
        for corpus in likeliest_first:
            if set(keys) <= set(corpus.table) and (is_its := _is_among(unclaimed, corpus, keys)).any():
                found.append(Corpus(table.loc[unclaimed.index[is_its]], corpus.provenance, corpus.weather_folders))
                unclaimed = unclaimed[~is_its]
    return sorted(found, key=lambda corpus: table.index.get_loc(corpus.table.index[0]))


def _is_among(rows: "pd.DataFrame", corpus: Corpus, keys: list[str]) -> "np.ndarray":
    return rows.set_index(keys).index.isin(corpus.table.set_index(keys).index)


def quick_count(table: "pd.DataFrame") -> int:
    """How many of the rows are the physics model's."""
    return int((table["fidelity"] == QUICK).sum()) if "fidelity" in table else 0


def refuse_quick(table: "pd.DataFrame", place: str) -> None:
    """Surrogates start from the physics model, so scored against it they would look perfect."""
    if count := quick_count(table):
        raise InputError(
            f"{place}: {count:,} of {len(table):,} rows have quick fidelity. They are the physics model's estimates, "
            'so no surrogate is fitted to them or scored on them. Give only runs at fidelity = "standard" or '
            '"reference".'
        )


def stored_weather_path(results_folder: Path, weather_sha256: str) -> Path:
    """Where a results folder keeps the weather of the rows with this hash."""
    return results_folder / "weather" / f"{weather_sha256[:16]}.epw"


def synthetic_climates(table: "pd.DataFrame") -> list[str]:
    """Of any table with a row's `climate` and `synthetic_weather`: runs, traces or scores."""
    return list(table.loc[table["synthetic_weather"], "climate"].unique())
