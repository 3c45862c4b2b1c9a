"""The folders in which stations are looked for."""

import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.keywords import as_list

WEATHER_SUFFIXES = (".epw", ".zip")

_DEEPEST_SUBFOLDER = 3


def cache_folder() -> Path:
    """Where downloads are kept."""
    return home_expanded(os.environ.get("HEATBENCH_CACHE_DIR") or user_cache_path("heatbench")) / "weather"


def weather_folders(weather_dirs: Sequence[PathLike] = ()) -> list[Path]:
    """In the order searched: those given, HEATBENCH_WEATHER_DIR, the engine wheel's, and our downloads."""
    folders = [home_expanded(folder) for folder in as_list(weather_dirs)]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such weather folder. Check the path.")
    listed = os.environ.get("HEATBENCH_WEATHER_DIR", "").split(os.pathsep)
    folders += [home_expanded(folder) for folder in listed if folder]
    if (engine := find_spec("pyenergyplus")) and engine.origin:
        folders.append(Path(engine.origin).parent / "data" / "weather")
    return [*folders, cache_folder()]


def local_stations(weather_dirs: Sequence[PathLike] = ()) -> dict[str, Path]:
    """Each station's file, by its name in lower case. The first folder that has a station wins."""
    stations: dict[str, Path] = {}
    for folder in weather_folders(weather_dirs):
        for path in _weather_files(folder):
            stations.setdefault(path.stem.casefold(), path)
    return stations


def _weather_files(folder: Path) -> Iterator[Path]:
    for depth in range(_DEEPEST_SUBFOLDER + 1):
        for path in sorted(folder.glob("*/" * depth + "*.*")):
            if path.suffix.lower() in WEATHER_SUFFIXES and not path.name.startswith("."):
                yield path
