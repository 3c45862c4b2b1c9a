"""Finished runs, one file each, under a key of all that decides the result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from heatbench.base.errors import HeatbenchError, InputError
from heatbench.base.files import write_text
from heatbench.base.formats import Format
from heatbench.base.progress import progress
from heatbench.sim.job import Job, Outcome, digest

RUN = Format("run", 1)
LOG_FOLDER = "logs"


@dataclass(frozen=True)
class Store:
    results_folder: Path
    engine_build: str

    def get(self, job: Job) -> Outcome | None:
        """The stored outcome. A missing or damaged file means that the job is still to do."""
        try:
            content = RUN.read_json(self._path(job))
            return Outcome(**content["outcome"])
        except (InputError, KeyError, TypeError):
            return None

    def sort_out(self, jobs: Sequence[Job]) -> tuple[dict[str, Outcome], list[Job]]:
        """The stored outcomes by their jobs' identities, and the jobs that are still to do, each once."""
        with progress("Looking for stored runs"):
            distinct = {job.identity: job for job in jobs}
            looked_for = distinct if self.results_folder.exists() else {}
            stored = {identity: outcome for identity, job in looked_for.items() if (outcome := self.get(job))}
        return stored, [job for identity, job in distinct.items() if identity not in stored]

    def put(self, job: Job, outcome: Outcome) -> None:
        RUN.write_json(self._path(job), {"outcome": vars(outcome)})

    def _path(self, job: Job) -> Path:
        key = digest(job.identity, self.engine_build)
        return self.results_folder.joinpath("runs", key[:2], f"{key[2:32]}.json")


def log_name(run_name: str) -> str:
    """Relative to the results folder."""
    return f"{LOG_FOLDER}/{run_name}.log"


def write_log(results_folder: Path, run_name: str, failed: Outcome) -> Path:
    write_text(path := results_folder / log_name(run_name), f"{failed.failure}\n\n{failed.log}")
    return path


@contextmanager
def claim(results_folder: Path) -> Iterator[None]:
    """Keep other processes out of the folder. The system frees the lock however this process ends."""
    lock = FileLock(results_folder.resolve() / ".lock", is_singleton=True)
    try:
        results_folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise HeatbenchError(
            f"{results_folder}: another heatbench is working in this folder. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"{results_folder}: not usable as a folder: {error.strerror}. Choose another.") from None
    try:
        yield
    finally:
        lock.release()
