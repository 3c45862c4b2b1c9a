"""Who takes part in closed loop: the study's built-in controllers, and the user's own."""

import copy
from dataclasses import dataclass
from typing import Any

import pandas as pd

from heatbench.base.errors import HeatbenchError, InputError
from heatbench.base.files import fingerprint
from heatbench.base.plugins import blamed_on, fresh_model, import_reference, named
from heatbench.experiments.stress.weeks import forecasters_fingerprint
from heatbench.model.control.adaptive import Adaptive
from heatbench.model.control.controllers import SETTLING_STEPS, Controller, Leeway
from heatbench.model.control.predictive import Predictive
from heatbench.model.forecast.periods import as_room
from heatbench.model.forecast.protocol import Forecaster, Settings
from heatbench.model.forecast.registry import make_forecaster
from heatbench.study.control import Control, ControllerChoice
from heatbench.study.traces import Traces
from heatbench.templates.room.period import STEP

OWN = "own"

_FORECASTERS = {"paper": "paper", "direct": "direct-planned"}
# `direct` is on time on over nine mornings in ten at 0.75, because its interval also covers the sensor's noise and
# rounding, which the true room does not have.
_USUAL_CONFIDENCE = {"paper": 0.9, "direct": 0.75}
_OWN_CONFIDENCE = 0.9  # it has no effect: a user's forecaster brings its own interval
_FITS_KEPT = 8
# A room's scenarios share its history, so each process fits once for all of them.
_fits: dict[str, Any] = {}


@dataclass(frozen=True)
class Contender:
    name: str
    choice: ControllerChoice | None  # None for a user's own
    leeway: Leeway
    settings: Settings
    lag_steps: float  # of the room's sensor
    source: Any = None

    @property
    def kind(self) -> str:
        return self.choice.kind if self.choice else OWN

    @property
    def identity(self) -> str:
        """Nothing tells whether a user's own has changed, so its runs are never stored."""
        if self.choice is None:
            return self.name
        learning = (self.settings, self.lag_steps, forecasters_fingerprint()) if self.kind in _FORECASTERS else ()
        return repr((self.choice.model_dump_json(exclude={"name"}), self.leeway, learning))

    def controller(self, history: pd.DataFrame) -> Controller:
        """Ready to take over after the history. Timers and the oracle need none."""
        if self.choice is None:
            return self._own(history)
        if self.kind == "adaptive":
            return Adaptive(self.leeway, self.choice.margin // STEP)
        key = fingerprint(self.kind, repr(self.settings), pd.util.hash_pandas_object(history).to_numpy().tobytes())
        if key not in _fits:
            if len(_fits) >= _FITS_KEPT:
                del _fits[next(iter(_fits))]
            _fits[key] = make_forecaster(_FORECASTERS[self.kind], self.settings).fit([as_room(history)])
        confidence = self.choice.confidence or _USUAL_CONFIDENCE[self.kind]
        return Predictive(self.leeway, _fits[key], confidence, self.lag_steps)

    def own_model(self) -> Any:
        """A fresh copy of the user's controller; or of their forecaster, as a `Forecaster`."""
        source = self.source
        if isinstance(source, str):
            source = import_reference(source, "controller", "my_controllers:Thermostat")
        with blamed_on(f"controller {self.name!r}: starting it", "Mend it and run again."):
            model = copy.deepcopy(source) if _is_an_object_with_decide(source) else fresh_model(source)
        if hasattr(model, "decide"):
            return model
        if not (hasattr(model, "predict") and getattr(model, "uses_future_inputs", False)):
            raise InputError(
                f"controller {self.name!r}: not a controller. Give it a decide(past, future) method, or give a "
                "forecaster with uses_future_inputs = True."
            )
        return make_forecaster(model, self.settings)

    def _own(self, history: pd.DataFrame) -> Controller:
        model = self.own_model()
        if isinstance(model, Forecaster):
            return Predictive(self.leeway, model.fit([as_room(history)]), _OWN_CONFIDENCE, self.lag_steps)
        if hasattr(model, "fit"):
            with blamed_on(f"controller {self.name!r}: fit", "Mend it and run again.", HeatbenchError):
                model.fit(history)
        return model


def contenders(control: Control, others: object, traces: Traces, seed: int) -> list[Contender]:
    """`others` are `ModelSources`. Each is started once here, so that a mistake in it waits for no simulation."""
    leeway = Leeway(control.longest_lead // STEP, control.earliest_stop // STEP)
    lag_steps = pd.Timedelta(minutes=traces.sensor.lag_minutes) / STEP
    horizon = pd.Timedelta(STEP) * (max(leeway.start_steps + SETTLING_STEPS, leeway.stop_steps) + 1)
    settings = Settings(horizon, traces.holidays, control.effort, seed % 2**31, threads=1)
    found = [Contender(choice.label, choice, leeway, settings, lag_steps) for choice in control.controllers]
    for name, source in named(others).items():
        if isinstance(source, str) and ":" not in source:
            raise InputError(
                f"--controller: {source!r} is not module:name. Built-in ones go in the study's control.controllers."
            )
        if any(name == other.name for other in found):
            raise InputError(f"Two controllers are named {name!r}. Pass yours as a dict with another name.")
        found.append(Contender(name, None, leeway, settings, lag_steps, source))
        found[-1].own_model()
    return found


def _is_an_object_with_decide(source: Any) -> bool:
    return hasattr(source, "decide") and not isinstance(source, type)
