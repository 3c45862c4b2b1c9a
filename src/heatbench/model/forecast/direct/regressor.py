"""Any scikit-learn regressor as a forecaster, on the features that `direct`'s trees read."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from heatbench.base.plugins import blamed_on
from heatbench.model.forecast.direct.features.matrix import batches, features
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.trees import scaled_inputs, training_examples
from heatbench.model.forecast.protocol import Forecast, Forecaster, Settings
from heatbench.model.forecast.series import Room

_MOST_EXAMPLES = 20_000  # so that a forest or a kernel method fits within a minute or so


class Regressor(Forecaster):
    """It learns the change from the last reading, with the lead as an input. Unknown features are given as 0."""

    def __init__(self, name: str, settings: Settings, estimator: Any) -> None:
        super().__init__(name, settings)
        self.estimator = estimator

    def _fit(self, rooms: Sequence[Room]) -> None:
        lines = [Timeline(room, self.steps, self.settings.holidays) for room in rooms]
        self.names, inputs, change_k, size_k, _ = training_examples(lines, None, _MOST_EXAMPLES, self.settings.seed)
        # Until a day has passed, the usual size of a change is a guess, and changes in that unit would rule the fit.
        has_yesterday = ~np.isnan(inputs[:, self.names.index("yesterday_change_k")])
        rows = has_yesterday if has_yesterday.any() else slice(None)
        with self._blaming():
            self.estimator.fit(np.nan_to_num(inputs[rows]).astype(float), (change_k / size_k)[rows])

    def _forecast(self, room: Room, origins: np.ndarray) -> Forecast:
        line, leads = Timeline(room, self.steps, self.settings.holidays), np.arange(1, self.steps + 1)
        predicted_c = np.empty((len(origins), self.steps))
        for batch in batches(len(origins), self.steps):
            inputs, size_k = scaled_inputs(features(line, origins[batch], leads[None]), self.names)
            with self._blaming():
                change = self.estimator.predict(np.nan_to_num(inputs).reshape(-1, len(self.names)).astype(float))
            predicted_c[batch] = line.last_c[origins[batch], None] + size_k * np.reshape(change, size_k.shape)
        return Forecast.without_interval(predicted_c)

    def _blaming(self) -> AbstractContextManager[None]:
        return blamed_on(f"forecaster {self.name!r}", "Give a regressor with fit(X, y) and predict(X).")
