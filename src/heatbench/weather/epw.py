"""Reading an EPW file, or a zip that holds one, into a `Weather`."""

import math
import re
import tempfile
import zipfile
import zlib
from pathlib import Path

from heatbench.base.errors import InputError, placed
from heatbench.base.files import PathLike, read_text
from heatbench.weather.epw_gaps import fill_gaps
from heatbench.weather.epw_rows import read_hours
from heatbench.weather.year import SITE_LIMITS, SYNTHETIC_MARK, UNNAMED_SITE, Site, Weather

LARGEST_FILE_MB = 150  # A year of one-minute records is about 100 MB.


def read_epw(path: PathLike) -> Weather:
    """The 365 days of hourly weather in an EPW file, or in a zip that holds one."""
    path = Path(path)
    if path.suffix.lower() == ".zip":
        return _read_zip(path)
    if path.is_file():
        _refuse_large(path, path.stat().st_size)
    return parse_epw(read_text(path), path)


def parse_epw(text: str, path: Path) -> Weather:
    """The weather in an EPW's text. `path` names it in errors."""
    # Spreadsheets with decimal commas save with semicolons or tabs.
    if separator := re.match(r'\s*"?LOCATION"?([;\t])', text, re.IGNORECASE):
        text = text.replace(",", ".").replace(separator[1], ",")
    lines = text.replace('"', "").split("\n")
    header: dict[str, tuple[int, list[str]]] = {}
    for number, line in enumerate(lines[:40], 1):
        keyword, *fields = (cell.strip() for cell in line.split(","))
        header.setdefault(keyword.upper(), (number, fields))
    for keyword in ("LOCATION", "DATA PERIODS"):
        if keyword not in header:
            raise InputError(f"{path}: its header has no {keyword} line. Give a complete EPW file.")
    location_line, location = header["LOCATION"]
    site = _site(location, path, location_line)
    hourly = fill_gaps(read_hours(lines, header["DATA PERIODS"][0], path), site, path)
    ground_c = _ground_c(header.get("GROUND TEMPERATURES", (0, []))[1])
    return Weather(site, hourly, path.name, SYNTHETIC_MARK in location, ground_c)


def _site(fields: list[str], path: Path, line: int) -> Site:
    cells = (fields + [""] * 9)[5:9]
    for name, cell in zip(SITE_LIMITS, cells, strict=True):
        if not math.isfinite(_number(cell)):
            raise InputError(
                f"{path}, line {line}: {name}: {cell[:30]!r} is not a number. Write LOCATION,city,state,"
                "country,source,station number,latitude,longitude,time zone,elevation."
            )
    named = fields[0].casefold() not in ("", "-", "unknown", UNNAMED_SITE)
    with placed(f"{path}, line {line}: "):
        return Site(fields[0] if named else path.stem, *(round(float(cell), 4) for cell in cells))


def _ground_c(fields: list[str]) -> tuple[float, ...]:
    """The first set of monthly ground temperatures, which is the one that the engine reads."""
    monthly_c = tuple(_number(cell) for cell in fields[5:17])
    return monthly_c if len(monthly_c) == 12 and all(map(math.isfinite, monthly_c)) else ()


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _read_zip(path: Path) -> Weather:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".epw") and not Path(member.filename).name.startswith(".")
            ]
            if len(members) != 1:
                raise InputError(f"{path}: holds {len(members)} EPW files, not one. Unzip it and name one.")
            _refuse_large(path, members[0].file_size)
            return parse_epw(read_text(Path(archive.extract(members[0], scratch))), path)
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "not a readable zip file"
        raise InputError(f"{path}: {cause}. Check the path, or download it again.") from None


def _refuse_large(path: Path, size_bytes: int) -> None:
    if size_bytes > LARGEST_FILE_MB * 1e6:
        raise InputError(f"{path}: over {LARGEST_FILE_MB} MB of weather. Give an EPW file of one year.")
