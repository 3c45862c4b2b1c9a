"""The small and the large input of each command, for time_commands.py. All are invented, from one seed."""

import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import heatbench
from heatbench.base.files import fingerprint
from heatbench.base.results.corpus import CORPUS, CORPUS_FILE
from heatbench.weather.stations.folders import local_stations
from scripts.common.invented_district import invented_district
from scripts.common.random_buildings import FUNCTIONS, random_buildings
from scripts.timing.time_forecasts import readings
from scripts.timing.timing_calls import FINISHED, Call, output

SEED = 3141
# These come with the engine.
STATIONS = {
    "Newark": "USA_NJ_Newark.Intl.AP.725020_TMY3",
    "Champaign": "USA_IL_University.of.Illinois-Willard.AP.725315_TMY3",
}
NEWARK = {"latitude": 40.72, "longitude": -74.18}
SMALL = 0
ROOM_DAYS = (21, 90)
OUT, OUT_CSV = output("out"), output("out.csv")


class Inputs:
    """Each command has a method of its name, which gives its calls: the small one first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "inputs").mkdir(parents=True, exist_ok=True)

    def calls(self, command: str) -> list[Call]:
        return getattr(self, command.replace(" ", "_"))()

    def row_folder(self, command: str, number: int) -> Path:
        return self.folder / command / str(number)

    def init(self) -> list[Call]:
        return [Call("none", output("study.toml"))]

    def run(self) -> list[Call]:
        return [Call("2 cases, too few to fit", self._study(2), out=OUT), Call("12 cases", self._study(12), out=OUT)]

    def simulate(self) -> list[Call]:
        quick = self._study(5000, '[simulation]\nfidelity = "quick"')
        return [Call("2 cases", self._study(2), out=OUT), Call("5,000 cases, quick", quick, out=OUT)]

    def export(self) -> list[Call]:
        def last_case(study: Path, folder: Path) -> str:
            return heatbench.plan(study, folder)["case_id"].iloc[-1]

        studies = {runs: self._study(runs) for runs in (2, 20_000)}
        return [
            Call(f"1 of {runs:,} cases", study, partial(last_case, study), out=OUT) for runs, study in studies.items()
        ]

    def fit(self) -> list[Call]:
        random = np.random.default_rng(SEED + 1)
        table = random_buildings(60, SEED).drop(columns="climate").assign(u_value=random.uniform(0.2, 1.5, 60))
        table["heating_kwh_m2"] = (40 + 900 / table["floor_area_m2"] ** 0.4) * (table["u_value"] + table["wwr"])
        corpus = self.folder / "inputs" / CORPUS_FILE
        CORPUS.write_parquet(corpus, heatbench.load_corpus("paper").sample(500, random_state=SEED))
        return [
            Call("an outside table of 60 runs", self._csv("runs", table), out=OUT),
            Call("500 runs of the shipped corpus", corpus, out=OUT),
        ]

    def predict(self) -> list[Call]:
        district = self._file("district.geojson", invented_district(500, SEED))
        homes = {"climate": "Shanghai", "function": "residential", "wwr": 0.3}
        return [
            Call("1 building", **random_buildings(1, SEED).iloc[0].to_dict()),
            Call("10,000 buildings", self._csv("buildings", random_buildings(10_000, SEED)), out=OUT_CSV),
            Call("500 footprints, with their map", district, out=OUT_CSV, report=output("map.html"), **homes),
        ]

    def contest(self) -> list[Call]:
        return [Call(f"the task `{task}`", task, out=OUT) for task in ("few-runs", "all-inputs")]

    def score(self) -> list[Call]:
        def entry(size: int, folder: Path) -> Path:
            table = pd.read_csv(self._result("fit", size) / "surrogates" / "predictions.csv")
            return self._csv(f"entry-{size}", table.query("model == 'xgboost'")[["case_id", "split", "heating_kwh_m2"]])

        return [
            Call(f"every split of {runs} runs", partial(entry, size), corpus=self._copy("fit", size))
            for size, runs in enumerate((60, 500))
        ]

    def benchmark(self) -> list[Call]:
        calls = []
        for count in (10, 5000):
            random = np.random.default_rng(SEED + 1)
            table = random_buildings(count, SEED)[["function", "floor_area_m2"]]
            table["year built"] = random.integers(1920, 2024, count)
            table["gas (kWh)"] = table["floor_area_m2"] * random.lognormal(4.5, 0.5, count)
            path = self._csv(f"estate-{count}", table)
            calls.append(Call(f"{count:,} buildings", path, out=OUT_CSV, climate=STATIONS["Newark"], envelope="us-4"))
        return calls

    def calibrate(self) -> list[Call]:
        days = self._gas_days(4)
        months = days.query("building == 'b0'").resample("MS", on="time")["gas_kwh"].sum().round()
        bills = months.rename_axis("start").reset_index().assign(end=months.index + pd.offsets.MonthEnd())
        known = {"climate": self._measured_years(1), **NEWARK, "floor_area_m2": 2000, "function": "us-office"}
        return [
            Call("12 bills", self._csv("bills", bills), out=OUT, **known),
            Call("4 buildings, 365 daily readings each", self._csv("meters", days), out=OUT, **known),
        ]

    def baseline(self) -> list[Call]:
        return [
            Call(label, self._copy("calibrate", size), out=OUT_CSV, climate=self._measured_years(years))
            for size, (label, years) in enumerate([("1 building, a year's days", 1), ("4 buildings, 3 years' days", 3)])
        ]

    def retrofit(self) -> list[Call]:
        return [
            Call(f"{buildings}, the usual measures", self._copy("calibrate", size), out=OUT_CSV)
            for size, buildings in enumerate(["1 building", "4 buildings"])
        ]

    def traces(self) -> list[Call]:
        return [
            Call("2 rooms, 2 weeks each", self._study(2, "[traces]\ndays = 14"), out=OUT),
            Call("4 room-years", self._study(2, "[traces]\nseeds = 2"), out=OUT),
        ]

    def stress(self) -> list[Call]:
        quick = 'history_days = 14\neffort = "quick"\nscenarios = { kind = "outage" }'
        return [
            Call("1 scenario, 14 days to learn from, quick", self._room_study("stress", quick), out=OUT),
            Call("the 5 default scenarios, 56 days to learn from", self._room_study("stress", ""), out=OUT),
        ]

    def control(self) -> list[Call]:
        timer = 'scenarios = []\ncontrollers = ["timer"]\nhistory_days = 7\ndays = 2'
        three = 'scenarios = []\ncontrollers = ["timer", "adaptive", "direct"]'
        return [
            Call("a timer, 2 days", self._room_study("control", timer), out=OUT),
            Call("`timer`, `adaptive` and `direct`, a week", self._room_study("control", three), out=OUT),
        ]

    def report(self) -> list[Call]:
        return [Call(f"the fit of {runs} runs", self._copy("fit", size)) for size, runs in enumerate((60, 500))]

    def scale(self) -> list[Call]:
        return [Call("the fit of 60 runs", model=self._copy("fit", SMALL), out=OUT), Call("the shipped model", out=OUT)]

    def forecast_backtest(self) -> list[Call]:
        return [Call(f"{days} days at 10 min", self._room(days), out=OUT) for days in ROOM_DAYS]

    forecast_fit = forecast_explain = forecast_backtest

    def forecast_comfort(self) -> list[Call]:
        return [Call(f"{days:,} days at 10 min", self._room(days), out=OUT) for days in (21, 1500)]

    def forecast_studies(self) -> list[Call]:
        return [Call(f"{days} days at 10 min, quick", self._room(days), out=OUT, effort="quick") for days in ROOM_DAYS]

    def forecast_predict(self) -> list[Call]:
        model = self._copy("forecast fit", SMALL)
        return [
            Call(f"a saved model, {days:,} days", self._room(days), model=model, out=OUT_CSV) for days in (21, 1500)
        ]

    def forecast_faults(self) -> list[Call]:
        return [Call(f"{days} days at 10 min", self._room(days), out=OUT_CSV) for days in (21, 365)]

    def forecast_schedule(self) -> list[Call]:
        need = {"reach": 19, "by": "08:00", "until": "17:00", "out": OUT_CSV}
        tariff = self._csv("tariff", pd.DataFrame({"time": ["00:00", "06:00"], "price": [0.08, 0.3]}))
        return [
            Call("a saved model, 21 days", self._room(21), model=self._copy("forecast fit", SMALL), **need),
            Call("no saved model, 90 days, a tariff", self._room(90), tariff=tariff, **need),
        ]

    def weather_find(self) -> list[Call]:
        """Among an index as long as EnergyPlus's public one, and a folder of a thousand files."""
        features = [
            {"geometry": {"coordinates": place}, "properties": {"epw": f"https://example.invalid/XYZ_Town.{n}.epw"}}
            for n, place in enumerate(np.random.default_rng(SEED).uniform(-90, 90, (3000, 2)).tolist())
        ]
        folder = self.folder / "inputs" / "stations"
        if not folder.exists():
            folder.mkdir()
            first = shutil.copy(local_stations()[STATIONS["Newark"].casefold()], folder)
            for number in range(1, 1000):
                os.link(first, folder / f"XYZ_Village.{number}.epw")
        os.environ["HEATBENCH_WEATHER_INDEX"] = str(self._file("index.geojson", json.dumps({"features": features})))
        os.environ["HEATBENCH_WEATHER_DIR"] = str(folder)
        return [Call("a name, among 4,000 stations", "Newark"), Call("the nearest of them to a place", "47.4, 8.5")]

    def weather_show(self) -> list[Call]:
        return [
            Call("a typical year", STATIONS["Champaign"], out=OUT),
            Call("10 years of measured hours", self._measured_years(10), out=OUT, **NEWARK),
        ]

    def weather_synthesize(self) -> list[Call]:
        source, out = STATIONS["Champaign"], output("year.epw")
        return [Call("1 year like an EPW file", source, out=out), Call("30 years", source, out=out, years=30)]

    def _result(self, command: str, size: int) -> Path:
        """What another command's function wrote. It is called now, unless it has been timed."""
        folder = self.row_folder(command, size) / "function"
        if not (folder / FINISHED).exists():
            self.calls(command)[size].in_python(command, folder)()
        return OUT(folder)

    def _copy(self, command: str, size: int) -> Callable[[Path], Path]:
        """An argument: a copy of that result, which the call may change."""
        return lambda folder: shutil.copytree(self._result(command, size), folder / "given")

    def _measured_years(self, count: int) -> Path:
        """Newark's typical hours, repeated from 2013 on as if a station had measured them."""
        typical = heatbench.weather.load(STATIONS["Newark"]).hourly[["dry_bulb_c", "dew_point_c", "ghi_w_m2"]]
        times = pd.date_range("2013-01-01", f"{2012 + count}-12-31 23:00", freq="h", tz="Etc/GMT+5")
        return self._csv(f"weather-{count}", typical.iloc[np.arange(len(times)) % len(typical)].assign(time=times))

    def _gas_days(self, buildings: int) -> pd.DataFrame:
        """A year of daily gas use, which follows degree days and is lower at weekends."""
        random, days = np.random.default_rng(SEED), pd.date_range("2013-01-01", periods=365)
        outdoor_c = heatbench.weather.load(STATIONS["Newark"]).hourly["dry_bulb_c"].to_numpy().reshape(-1, 24).mean(1)
        usual_kwh = (40 + 110 * np.maximum(15 - outdoor_c, 0)) * np.where(days.day_of_week < 5, 1, 0.7)
        meters = (usual_kwh * random.uniform(0.7, 1.4) * random.lognormal(0, 0.1, 365) for _ in range(buildings))
        return pd.concat(
            pd.DataFrame({"building": f"b{number}", "time": days, "gas_kwh": gas_kwh.round(1)})
            for number, gas_kwh in enumerate(meters)
        )

    def _room_study(self, table: str, keys: str) -> Path:
        return self._study(2, f'[traces]\nclimates = "Newark"\ndays = 14\n[{table}]\nseeds = 1\n{keys}')

    def _study(self, runs: int, tables: str = "") -> Path:
        text = f"""
            seed = {SEED}
            climates = {{ {", ".join(f'{name} = "{station}"' for name, station in STATIONS.items())} }}
            design = {{ method = "sobol", runs = {runs} }}
            [factors]
            function = {FUNCTIONS}
            floor_area_m2 = {{ min = 200, max = 10000, scale = "log" }}
            wwr = {{ min = 0.15, max = 0.6 }}
            {tables}"""
        return self._file(f"study-{fingerprint(text.encode())[:8]}.toml", text)

    def _room(self, days: int) -> Path:
        return self._csv(f"room-{days}", readings(days))

    def _csv(self, name: str, table: pd.DataFrame) -> Path:
        return self._file(f"{name}.csv", table.to_csv(index=False, lineterminator="\n"))

    def _file(self, name: str, text: str) -> Path:
        (path := self.folder / "inputs" / name).write_text(text, encoding="utf-8")
        return path
