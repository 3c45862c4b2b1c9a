"""Amazon's Chronos-2, a general pretrained forecaster, as a rival. It needs the package chronos-forecasting."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from heatbench.base.errors import InputError
from heatbench.base.progress import progress
from heatbench.model.forecast.arrays import held_on
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.protocol import FUTURE_INPUTS, Forecast, Forecaster, Settings
from heatbench.model.forecast.series import Room

_CONTEXT_STEPS = 2048
_ORIGINS_A_BATCH = 8


class Chronos(Forecaster):
    """It is not fitted. It reads the room's temperature alone, and forecasts the median."""

    weights = "amazon/chronos-2"  # on Hugging Face

    def __init__(self, name: str, settings: Settings) -> None:
        if find_spec("chronos") is None:
            raise InputError(f'forecaster {name!r} needs its package. In the checkout, run: pip install ".[chronos]"')
        super().__init__(name, settings)

    def _forecast(self, room: Room, origins: np.ndarray) -> Forecast:
        room_c, inputs = room.readings["room_c"].to_numpy(np.float32), self._inputs(room)
        tail, answers = (1 - self.settings.level) / 2, []
        with progress(f"Forecasting with {self.name}", len(origins)) as advance:
            for batch in np.array_split(origins, -(-len(origins) // _ORIGINS_A_BATCH)):
                tasks = [self._task(room_c, inputs, origin) for origin in batch]
                quantiles, _ = _pipeline(self.weights).predict_quantiles(tasks, self.steps, [0.5, tail, 1 - tail])
                answers += [np.asarray(one).reshape(self.steps, 3) for one in quantiles]
                advance(len(batch))
        return Forecast(*np.moveaxis(np.array(answers, float), 2, 0))

    def _task(self, room_c: np.ndarray, inputs: dict[str, np.ndarray], origin: int) -> Any:
        past = slice(max(0, origin + 1 - _CONTEXT_STEPS), origin + 1)
        future = slice(origin + 1, origin + 1 + self.steps)
        return {
            "target": room_c[past],
            "past_covariates": {name: values[past] for name, values in inputs.items()},
            "future_covariates": {name: values[future] for name, values in inputs.items()},
        }

    def _inputs(self, room: Room) -> dict[str, np.ndarray]:
        """The plan's columns as numbers, held on past the end."""
        known = [column for column in FUTURE_INPUTS if column in room.readings and self.uses_future_inputs]
        line = Timeline(room, self.steps, None)
        return {column: held_on(line.values(column)).astype(np.float32) for column in known}


class PlannedChronos(Chronos):
    """It is also told the weather and the HVAC's commands, as covariates."""

    uses_future_inputs = True


@cache
def _pipeline(weights: str) -> Any:
    from chronos import BaseChronosPipeline

    try:
        return BaseChronosPipeline.from_pretrained(weights)
    except OSError as error:
        raise InputError(
            f"forecaster 'chronos-2': its weights, {weights}, could not be loaded ({str(error).splitlines()[0]}). "
            "The first run needs to reach Hugging Face."
        ) from None
