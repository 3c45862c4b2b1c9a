"""A few posterior draws, before and after each measure, in EnergyPlus and in the physics model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.errors import HeatbenchError
from heatbench.building.description import Building
from heatbench.model.calibration.forward import consistent, week_schedules
from heatbench.model.calibration.measures import Measure
from heatbench.model.calibration.priors import DAYS_OFF_USE
from heatbench.model.calibration.retrofit import Savings
from heatbench.pipeline.calibration.weather import chosen_days
from heatbench.sim.corpus.case_job import CaseJob, generator_fingerprint
from heatbench.sim.corpus.energy import hourly_w_m2
from heatbench.sim.runner.job import EngineWeather
from heatbench.sim.runner.parallel import Resources, run_jobs
from heatbench.templates.fidelity import STANDARD


def checked_savings(savings: Savings, measures: Sequence[Measure], count: int, resources: Resources) -> pd.DataFrame:
    """Each measure's mean saving over the same `count` draws, by each model, on the engine's calendar."""
    whole, weather = savings.posterior, savings.year.as_year()
    chosen = np.linspace(0, len(whole.fitted) - 1, count).astype(int)
    draws = {name: values[chosen] for name, values in whole.draws.items()}
    posterior = replace(whole, draws=draws, fitted=whole.fitted[chosen], holidays=None)
    few = Savings(posterior, chosen_days(weather, None, None))
    cases = [posterior.inputs, *(measure.applied(posterior.inputs) for measure in measures)]
    buildings = [_building(posterior.prior.building, inputs, draw) for inputs in cases for draw in range(count)]
    engine_weather = EngineWeather.of(weather)
    jobs = [CaseJob(each, engine_weather, STANDARD, generator_fingerprint(), keep_hours=True) for each in buildings]
    with TemporaryDirectory(prefix="heatbench-") as folder:
        outcomes, _ = run_jobs(jobs, Path(folder), resources)
    for outcome in outcomes:
        if outcome.failure:
            raise HeatbenchError(f"--check: an EnergyPlus run failed: {outcome.failure}. Leave the option out.")
    hours_w_m2 = np.array([hourly_w_m2(outcome.values)["heating_w_m2"] for outcome in outcomes], float)
    days_kwh_m2 = hours_w_m2.reshape(len(cases), count, -1, 24).sum(axis=-1) / 1000
    before, *after = (few.metered_kwh(days, inputs).mean() for days, inputs in zip(days_kwh_m2, cases, strict=True))
    return pd.DataFrame(
        {
            "check_energyplus_kwh": before - np.array(after),
            "check_physics_kwh": [(few.before_kwh - few.after_kwh(measure)).mean() for measure in measures],
        }
    )


def _building(central: Building, inputs: Mapping[str, Any], draw: int) -> Building:
    values = {name: value[draw] if np.ndim(value) else value for name, value in consistent(central, inputs).items()}
    weeks = week_schedules(central.schedules, np.array([values[DAYS_OFF_USE]]))
    schedules = {
        name: {"weekday": week[0, :24].tolist(), "weekend": week[0, 24:].tolist()} for name, week in weeks.items()
    }
    described = {name: value for name, value in values.items() if name in Building.model_fields}
    return Building.model_validate(described | {"schedules": schedules})
