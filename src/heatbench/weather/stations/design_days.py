"""Finding the design days (DDY) that are published with a station's weather."""

import zipfile
from pathlib import Path

from heatbench.base.files import fingerprint, replacing
from heatbench.base.notices import say
from heatbench.weather.stations import downloads
from heatbench.weather.stations.folders import cache_folder
from heatbench.weather.stations.zips import extracted


def design_day_file(weather_path: Path) -> Path | None:
    """The DDY beside an EPW or zip, else the one in the zip, else that of the index for a downloaded station."""
    for path in sorted(weather_path.parent.iterdir()):
        if path.name.casefold() == f"{weather_path.stem}.ddy".casefold() and path.is_file():
            return path
    if weather_path.suffix.lower() == ".zip":
        return _from_zip(weather_path, weather_path.stem)
    if weather_path.parent != cache_folder():
        return None
    try:
        address = downloads.design_day_address(weather_path.stem)
        fetched = address and downloads.download_design_days(weather_path.stem, address)
    except downloads.DownloadError as error:
        say(
            f"{weather_path.stem}.ddy cannot be downloaded ({error}), so design days are derived from the weather. "
            f"To use the published ones, put that file in {cache_folder()}."
        )
        return None
    if not fetched:
        return None
    return _from_zip(fetched, weather_path.stem) if zipfile.is_zipfile(fetched) else fetched


def _from_zip(path: Path, station: str) -> Path | None:
    with extracted(path, ".ddy") as member:
        if member is None:
            return None
        content = member.read_bytes()
    # By content, so that two zips of one name do not share a file.
    kept = cache_folder() / "design-days" / fingerprint(content)[:12] / f"{station}.ddy"
    with replacing(kept) as target:
        target.write_bytes(content)
    return kept
