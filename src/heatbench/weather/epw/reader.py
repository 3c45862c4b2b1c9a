"""Reading an EPW file, or a zip that holds one, into a `Weather`."""

import re
from pathlib import Path

from heatbench.base.errors import InputError, placed
from heatbench.base.files import PathLike, home_expanded, read_text
from heatbench.weather.epw.gaps import fill_gaps
from heatbench.weather.epw.header import read_ground_c, read_site
from heatbench.weather.epw.radiation import SunHeight, check_radiation, mend_radiation
from heatbench.weather.epw.rows import IRRADIANCE, read_hours
from heatbench.weather.stations.zips import extracted, refuse_large
from heatbench.weather.year import SYNTHETIC_MARK, Weather

# In LOCATION's source field. Some of these typical years give all their rows one year.
_TYPICAL_SOURCES = re.compile(r"TMY|CSWD|CTYW|IWEC|CWEC|SWERA|TRY|BBSR|MN\d|Meteonorm", re.IGNORECASE)
_QUOTED_NUMBER = re.compile(r'"(-?\d+(?:,\d+)+(?:\.\d+)?)"')
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def read_epw(path: PathLike) -> Weather:
    """The 365 days of hourly weather in an EPW file, or in a zip that holds one.

    Its `notes` say what was filled or mended. Weather that cannot be right, and cannot be mended, is refused.
    """
    path = home_expanded(path)
    if path.suffix.lower() == ".zip":
        with extracted(path, ".epw") as member:
            if member is None:
                raise InputError(f"{path}: holds no EPW file. Give a zip that holds one.")
            return parse_epw(read_text(member), path)
    if path.is_file():
        refuse_large(path, path.stat().st_size)
    return parse_epw(read_text(path), path)


def read_simulated_epw(path: Path) -> Weather:
    """The weather that a results folder keeps, exactly as the engine was given it, whether plausible or not."""
    return parse_epw(read_text(path), path, as_simulated=True)


def parse_epw(text: str, path: Path, *, as_simulated: bool = False) -> Weather:
    """The weather in an EPW's text. `path` names it in errors."""
    # Spreadsheets with decimal commas save with semicolons or tabs.
    if separator := re.search(r'^\s*"?LOCATION"?([;\t])', text[:5000], re.IGNORECASE | re.MULTILINE):
        text = text.replace(",", ".").replace(separator[1], ",")
    lines = _unquoted(text).split("\n")
    header: dict[str, tuple[int, list[str]]] = {}
    for number, line in enumerate(lines[:40], 1):
        keyword, *fields = (cell.strip() for cell in line.split(","))
        header.setdefault(keyword.upper(), (number, fields))
    for keyword in ("LOCATION", "DATA PERIODS"):
        if keyword not in header:
            raise InputError(f"{path}: its header has no {keyword} line. Give a complete EPW file.")
    location_line, location = header["LOCATION"]
    with placed(f"{path}, line {location_line}: "):
        site, notes = read_site(location, path.stem)
    ground_c, ground_notes = read_ground_c(header.get("GROUND TEMPERATURES", (0, []))[1])
    hourly, row_notes = read_hours(lines, header["DATA PERIODS"][0], path)
    notes += ground_notes + row_notes
    if not as_simulated or hourly.isna().any(axis=None):
        sun = SunHeight.at(site)
        with placed(f"{path}: "):
            hourly[IRRADIANCE], radiation_notes = mend_radiation(hourly[IRRADIANCE], sun)
        hourly, gap_notes = fill_gaps(hourly, site, sun, path)
        with placed(f"{path}: "):
            notes += radiation_notes + gap_notes + check_radiation(hourly[IRRADIANCE], sun)
    is_synthetic = SYNTHETIC_MARK in location
    is_typical = is_synthetic or bool(_TYPICAL_SOURCES.search(",".join(location[3:4])))
    year = None if is_typical else _only_year(lines[header["DATA PERIODS"][0] :])
    return Weather(site, hourly, path.name, is_synthetic, ground_c, tuple(notes), year)


def _unquoted(text: str) -> str:
    """Spreadsheets quote a number that holds a comma: a decimal mark, unless every one could part thousands."""
    are_thousands = all(map(_THOUSANDS.fullmatch, _QUOTED_NUMBER.findall(text)))
    text = _QUOTED_NUMBER.sub(lambda number: number[1].replace(",", "" if are_thousands else "."), text)
    return text.replace('"', "")


def _only_year(rows: list[str]) -> int | None:
    years = {row.partition(",")[0].strip() for row in rows} - {""}
    return int(year) if len(years) == 1 and re.fullmatch(r"(19|20)\d\d", year := years.pop()) else None
