"""Draw the manual's pictures of the report, a calibration, a forecast and a district, from the demo's results.

    scripts/demo
    python scripts/release/draw_manual_pictures.py results/demo

It needs Chromium on PATH.
"""

import argparse
import io
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import heatbench
from heatbench.base.figures import COLOURS, FULL_WIDTH_IN, GREY, drawn
from heatbench.report.district import district_section
from heatbench.report.page import charts_in
from scripts.common.demo import LOG_FILE
from scripts.common.invented_district import invented_district

IMAGES = Path(__file__).parents[2] / "docs" / "images"
FORECAST_FROM = pd.Timestamp("2017-01-23 11:00")


def report_picture(results: Path) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 720})
        page.goto((results / "report.html").resolve().as_uri())
        return page.screenshot()


def calibration_figure(results: Path) -> Figure:
    return heatbench.load_calibration(results / "calibration").plot("calibration-fit")


def forecast_figure(results: Path) -> Figure:
    log = pd.read_csv(results / LOG_FILE, parse_dates=["time"])
    forecast = heatbench.forecast.predict(log[log["time"] <= FORECAST_FROM])
    shown = log[log["time"].between(FORECAST_FROM - pd.Timedelta("11h"), forecast["time"].max())]
    return drawn(partial(draw_forecast, shown, forecast), (FULL_WIDTH_IN, 2.8))


def draw_forecast(log: pd.DataFrame, forecast: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    known, later = log[log["time"] <= FORECAST_FROM], log[log["time"] >= FORECAST_FROM]
    axes.plot(known["time"], known["room_c"], color="black", label="Readings so far")
    axes.plot(later["time"], later["room_c"], color=GREY, linestyle=":", label="Later readings")
    axes.plot(forecast["time"], forecast["predicted_c"], color=COLOURS[0], label="Forecast")
    axes.fill_between(
        forecast["time"], forecast["low_c"], forecast["high_c"], color=COLOURS[0], alpha=0.15, label="90 % interval"
    )
    axes.xaxis.set_major_formatter(DateFormatter("%H:%M"))
    axes.set(ylabel="Room temperature [°C]")
    axes.legend(loc="upper left")


def district_figure() -> Figure:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "district.geojson")).write_text(invented_district(135), encoding="utf-8")
        table = heatbench.predict(path, climate="Shanghai", function="residential", wwr=0.3)
    (chart,) = charts_in(district_section(table).blocks)
    return drawn(chart.draw, (FULL_WIDTH_IN, 3.9))


def save_small(png: bytes, name: str, frame_px: int = 0) -> None:
    """A palette of 256 colours makes the file much smaller."""
    picture = ImageOps.expand(Image.open(io.BytesIO(png)).convert("RGB"), frame_px, GREY)
    picture.quantize(256, dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    results = parser.parse_args().results
    save_small(report_picture(results), "report", frame_px=2)
    save_small(calibration_figure(results)._repr_png_(), "calibration")
    save_small(forecast_figure(results)._repr_png_(), "forecast")
    save_small(district_figure()._repr_png_(), "district")


if __name__ == "__main__":
    main()
