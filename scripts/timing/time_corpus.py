"""The same buildings three ways, from parameters to heating, on one engine and the same cores.

    python scripts/timing/time_corpus.py WEATHER_FOLDER

The two peers get heatbench's geometry code and parallel runner. They run the engine as it comes, with the system's own
allocator settings.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from honeybee_energy.altnumber import autosize
from honeybee_energy.simulation.parameter import SimulationParameter
from honeybee_energy.writer import generate_idf_string, model_to_idf
from joblib.externals.loky import get_reusable_executor
from ladybug.epw import EPW
from ladybug.sql import SQLiteResult

from heatbench.building.description import Building
from heatbench.building.slab import Slab
from heatbench.pipeline.study.campaign import Campaign
from heatbench.sim.runner.job import INPUT_FILE, WEATHER_FILE, EngineWeather
from heatbench.sim.runner.parallel import Resources, run_jobs
from heatbench.templates.fidelity import Resolution, every_storey, grouped_storeys
from heatbench.templates.generated.generator import ground_temperatures, storeys_model
from scripts.common.paper_sample import paper_sample

WORKERS = 2
HEATING = "Zone Ideal Loads Supply Air Total Heating Energy"


@dataclass(frozen=True)
class HoneybeeJob:
    identity: str
    building: Building
    weather: EngineWeather
    expert: bool
    tolerated_errors = ()

    @property
    def resolution(self) -> Resolution:
        storeys = grouped_storeys(self.building) if self.expert else every_storey(self.building.storeys)
        return Resolution(6, storeys, quick_solver=False)

    @property
    def expected_s(self) -> float:
        return self.resolution.expected_s

    def write_inputs(self, folder: Path) -> None:
        self.weather.write(folder)
        slab = Slab.of(self.building, self.weather.monthly_mean_c)
        model = storeys_model(self.building, slab, self.resolution.storeys)
        settings = SimulationParameter()
        if self.expert:
            control = settings.simulation_control
            control.do_zone_sizing = control.do_system_sizing = control.do_plant_sizing = False
            settings.shadow_calculation.solar_distribution = "FullExterior"
            settings.output.add_output(HEATING)
            settings.output.reporting_frequency = "Annual"
            settings.output.include_html, settings.output.summary_reports = False, None
        else:
            settings.output.add_zone_energy_use()
            year = EPW(str(folder / WEATHER_FILE))
            days = [year.approximate_design_day(f"{season}DesignDay") for season in ("Winter", "Summer")]
            settings.sizing_parameter.design_days = days
            plant = model.rooms[0].properties.energy.hvac.duplicate()
            plant.heating_limit = plant.cooling_limit = autosize
            for room in model.rooms:
                room.properties.energy.hvac = plant
        kind, *fields = ground_temperatures(slab)
        parts = settings.to_idf(), generate_idf_string(kind, fields), model_to_idf(model)
        (folder / INPUT_FILE).write_text("\n\n".join(parts))

    def read_result(self, folder: Path) -> dict[str, Any]:
        zones = SQLiteResult(str(folder / "eplusout.sql")).data_collections_by_output_name(HEATING)
        return {"heating_kwh_m2": sum(getattr(zone, "total", zone) for zone in zones) / self.building.floor_area_m2}


def timed(work: Callable[[Path], tuple[list[float], list[float]]]) -> tuple[float, float, float]:
    """Wall time, summed run times and mean heating, from a cold pool and an empty folder."""
    get_reusable_executor().shutdown()
    with TemporaryDirectory() as folder:
        started_s = time.perf_counter()
        run_times_s, heating_kwh_m2 = work(Path(folder))
        return time.perf_counter() - started_s, sum(run_times_s), sum(heating_kwh_m2) / len(heating_kwh_m2)


def main(weather_folder: str) -> None:
    cases = paper_sample()
    climates = Campaign.open("paper", weather_dirs=[weather_folder]).climates
    engine_s = []

    def peer(expert: bool) -> Callable:
        def work(folder: Path) -> tuple[list[float], list[float]]:
            jobs = [HoneybeeJob(c.case_id, c.building, EngineWeather.of(climates[c.climate]), expert) for c in cases]
            with patch.dict(os.environ, GLIBC_TUNABLES=""):
                outcomes, _ = run_jobs(jobs, folder, Resources(WORKERS))
            if failures := [outcome.failure for outcome in outcomes if outcome.failure]:
                sys.exit(failures[0])
            return [o.run_time_s for o in outcomes], [o.values["heating_kwh_m2"] for o in outcomes]

        return work

    def ours(folder: Path) -> tuple[list[float], list[float]]:
        campaign = Campaign.open("paper", weather_dirs=[weather_folder], jobs=WORKERS)
        corpus = campaign.simulate_cases(cases, folder)
        stored = map(campaign.resources.store(folder).get, campaign.jobs(cases))
        engine_s.append(sum(outcome.engine_time_s for outcome in stored))
        return list(corpus["run_time_s"]), list(corpus["heating_kwh_m2"])

    ways = {"Stock honeybee": peer(False), "Expert's honeybee": peer(True), "heatbench": ours}
    results = {name: timed(work) for name, work in ways.items()}
    our_wall_s, our_sum_s, _ = results["heatbench"]
    print("| Set-up | Summed run time [s] | Ratio | Wall time, 2 workers [s] | Ratio | Mean heating [kWh/m²] |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, (wall_s, sum_s, heating) in results.items():
        figures = (sum_s, sum_s / our_sum_s, wall_s, wall_s / our_wall_s, heating)
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")
    print(f"\nOutside the engine: {(our_sum_s - engine_s[-1]) / len(cases):.3f} s a run")


if __name__ == "__main__":
    main(*sys.argv[1:])
