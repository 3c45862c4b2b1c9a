"""A corpus from the physics model. It is made, stored and joined in parts, so memory does not grow with it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from heatbench.base.calendar import HOURS_PER_YEAR
from heatbench.base.errors import InputError
from heatbench.base.files import fingerprint, replacing
from heatbench.base.formats import Format
from heatbench.base.progress import progress
from heatbench.base.results.corpus import CORPUS, CORPUS_FILE
from heatbench.base.results.hours import HOURLY_FILE, LOAD_COLUMNS, hours_file
from heatbench.building.description import INPUT_NAMES, PLAIN_BOX
from heatbench.physics.forcing import Forcing
from heatbench.sim.corpus.modeller import Modeller
from heatbench.sim.corpus.quick_batch import ENERGY_COLUMNS, QuickBatch, physics_fingerprint, run_batches
from heatbench.sim.corpus.table import CORPUS_CSV, climate_table, corpus_provenance, corpus_table, write_weather
from heatbench.sim.runner.parallel import Resources
from heatbench.study.design import Case, each_case
from heatbench.study.file import Study
from heatbench.tables.writer import csv_in_parts
from heatbench.weather.year import Weather

PART = Format("part of a quick corpus", 1)
# CPU time for a plain box, on an AMD EPYC server.
CASE_S = 0.002

_PARTS_FOLDER = Path("runs", "quick")
_CASES_PER_PART = 2048
_CASES_PER_PART_WITH_HOURS = 256  # 18 MB


@dataclass(frozen=True)
class Part:
    rows: pd.DataFrame  # of the corpus, with their results still empty
    path: Path  # named by all that decides its content

    @property
    def inputs(self) -> pd.DataFrame:
        """With a listed building's own columns, which follow all of ours."""
        own = self.rows.loc[:, "weather_sha256":].columns[1:]
        return self.rows.filter(["case_id", "climate", *INPUT_NAMES, *PLAIN_BOX, *own])

    def is_stored(self) -> bool:
        try:
            return len(PART.read_parquet(self.path)) == len(self.rows)
        except InputError:
            return False

    def store(self, results: pd.DataFrame) -> None:
        table = self.rows.assign(**results)
        # An empty column has no type, and takes that of the other parts.
        empty = [name for name in table if name not in ENERGY_COLUMNS and table[name].isna().all()]
        PART.write_parquet(self.path, table.assign(**dict.fromkeys(empty)))


@dataclass(frozen=True)
class QuickCorpus:
    study: Study
    modeller: Modeller
    climates: Mapping[str, Weather]
    folder: Path

    def parts(self) -> Iterator[Part]:
        size = _CASES_PER_PART_WITH_HOURS if self._keeps_hours else _CASES_PER_PART
        settings = fingerprint(physics_fingerprint(), self.study.catalog.model_dump_json(), str(self._keeps_hours))
        remaining, about_climates = each_case(self.study), climate_table(self.climates)
        while cases := list(islice(remaining, size)):
            rows = corpus_table(self.study, self.modeller, cases, _empty_results(cases), about_climates)
            key = fingerprint(settings, *rows.columns, pd.util.hash_pandas_object(rows).to_numpy().tobytes())
            yield Part(rows, self.folder / _PARTS_FOLDER / f"{key[:32]}.parquet")

    def fill(self, resources: Resources) -> tuple[list[Path], int]:
        """Compute and store the parts that the folder lacks. Returns all the parts, and how many cases were new."""
        paths: list[Path] = []
        running: dict[int, Part] = {}
        numbers, computed = count(), 0

        def finish(part: Part, results: pd.DataFrame) -> None:
            nonlocal computed
            part.store(results)
            computed += len(part.rows)
            advance(len(part.rows))

        def batches() -> Iterator[QuickBatch]:
            for part in self.parts():
                paths.append(part.path)
                if part.is_stored():
                    advance(len(part.rows))
                elif (part.rows["status"] == "failed").all():
                    finish(part, pd.DataFrame())
                else:
                    running[next(numbers)] = part
                    yield self._batch(part.rows)

        with (
            progress("Running the physics model", self.study.case_count) as advance,
            closing(run_batches(batches(), resources)) as finished,
        ):
            for number, results in finished:
                finish(running.pop(number), results)
        return paths, computed

    def write(self, parts: Sequence[Path]) -> None:
        """Join the stored parts into the corpus's files, and drop those of earlier corpora."""
        write_weather(self.folder, self.climates)
        schema = _common_schema(parts).with_metadata(CORPUS.parquet_metadata({"provenance": self._provenance()}))
        with ExitStack() as files, progress("Writing the corpus", len(parts)) as advance:
            scratch = files.enter_context(replacing(self.folder / CORPUS_FILE))
            parquet = files.enter_context(pq.ParquetWriter(scratch, schema, compression="zstd"))
            append_csv = files.enter_context(csv_in_parts(self.folder / CORPUS_CSV))
            append_hours = files.enter_context(hours_file(self.folder / HOURLY_FILE)) if self._keeps_hours else None
            for path in parts:
                part = pq.read_table(path)
                rows = pa.concat_tables([schema.empty_table(), part], promote_options="permissive")
                rows = rows.select(schema.names).cast(schema)
                parquet.write_table(rows)
                append_csv(rows.to_pandas())
                if append_hours and set(LOAD_COLUMNS) <= set(part.column_names):  # not if all its cases failed
                    finished = part.select(["case_id", *LOAD_COLUMNS]).drop_null()
                    append_hours(finished["case_id"].to_pylist(), *(_hours(finished[name]) for name in LOAD_COLUMNS))
                advance()
        for path in set((self.folder / _PARTS_FOLDER).iterdir()) - set(parts):
            path.unlink()

    @property
    def _keeps_hours(self) -> bool:
        return self.study.file.simulation.hourly

    @cached_property
    def _forcings(self) -> dict[str, Forcing]:
        return {name: Forcing.of(weather) for name, weather in self.climates.items()}

    def _batch(self, rows: pd.DataFrame) -> QuickBatch:
        buildings = rows[rows["status"] == "ok"].filter(["climate", *INPUT_NAMES, *PLAIN_BOX])
        forcings = {name: self._forcings[name] for name in buildings["climate"].unique()}
        return QuickBatch(buildings, forcings, self.study.catalog, self._keeps_hours, physics_fingerprint())

    def _provenance(self) -> dict[str, Any]:
        provenance = corpus_provenance(self.study, self.modeller, self.climates, engine_build="")
        versions = {"heatbench": provenance["versions"]["heatbench"], "physics model": physics_fingerprint()[:16]}
        return provenance | {"versions": versions}


def _empty_results(cases: Sequence[Case]) -> pd.DataFrame:
    faults = [case.fault for case in cases]
    return pd.DataFrame(
        {"status": ["failed" if fault else "ok" for fault in faults]}
        | dict.fromkeys(ENERGY_COLUMNS, nan)
        | {"warnings": 0, "first_warning": "", "run_time_s": nan, "failure": faults, "log": ""}
    )


def _common_schema(parts: Sequence[Path]) -> pa.Schema:
    schema = pa.schema([])
    for path in parts:
        schema = pa.unify_schemas([schema, pq.read_schema(path)], promote_options="permissive")
    return pa.schema(field for field in schema if field.name not in LOAD_COLUMNS)


def _hours(cells: pa.ChunkedArray) -> np.ndarray:
    return np.frombuffer(b"".join(cells.to_pylist()), "<f4").reshape(-1, HOURS_PER_YEAR)
