"""`direct`: the last reading plus a blend of forecast changes."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from heatbench.base.progress import progress
from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.habits import habits
from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.matrix import batches, features
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.learners import Learners
from heatbench.model.forecast.direct.online.blend import BOTH_LEARNERS, NETWORK_ALONE, TREES_FIRST
from heatbench.model.forecast.direct.online.intervals import least_half_width_k, reach_towards_floating
from heatbench.model.forecast.direct.online.replayed import Replayed
from heatbench.model.forecast.direct.online.state import OnlineState, Situation
from heatbench.model.forecast.direct.pretrained import shipped_pretrained
from heatbench.model.forecast.direct.trees import ChangeTrees, Size
from heatbench.model.forecast.faults.signs import sensor_error_k
from heatbench.model.forecast.periods import history
from heatbench.model.forecast.protocol import Forecast, Forecaster
from heatbench.model.forecast.series import Room

_SIZES = {"quick": Size(examples=30_000, rounds=50, learning_rate=0.18), "standard": Size(), "full": Size()}


class Direct(Forecaster):
    """Trees, a pretrained network, a heat balance, a linear model and persistence, weighted by their errors."""

    learners: Learners
    balance: HeatBalance
    replays: dict[str, Replayed] | None = None  # by room, for a model that forecasts only from the last step
    takes_pretrained, prior = True, BOTH_LEARNERS
    least_history_for_trees = pd.Timedelta(days=7)

    def _fit(self, rooms: Sequence[Room]) -> None:
        lines, settings = [Timeline(room, self.steps, self.settings.holidays) for room in rooms], self.settings
        with progress(f"Fitting {self.name}"):
            self.balance = HeatBalance.fit(lines, threads=settings.threads)
            trees = None
            if sum(map(history, rooms), pd.Timedelta(0)) >= self.least_history_for_trees:
                trees = ChangeTrees.fit(lines, self.balance, _SIZES[settings.effort], settings)
        self.learners = Learners(trees, shipped_pretrained() if self.takes_pretrained else None)

    def account(self) -> list[str]:
        return [] if self.learners.trees else [f"{self.name} relies on its network, pretrained on simulated rooms."]

    def _forecast(self, room: Room, origins: np.ndarray) -> Forecast:
        line = Timeline(room, self.steps, self.settings.holidays)
        filtered, level = self.balance.filtered(line), self.settings.level
        predicted_c, half_width_k, if_off_k = np.zeros((3, len(origins), self.steps))
        with progress(f"Forecasting with {self.name}", len(origins)) as advance:
            for batch, situation in self._situations(room.name, line, filtered, origins, self._leads):
                parts_k = situation.parts_k(self.learners)
                predicted_c[batch] = situation.now_c + situation.change_k(parts_k)
                least_k = least_half_width_k(situation.found, level)
                half_width_k[batch] = np.maximum(situation.half_width_k(parts_k), least_k)
                if not self.uses_future_inputs and (reach := reach_towards_floating(situation.found)).any():
                    floating_c = filtered.floating_c(origins[batch], filtered.ahead(line, origins[batch], {}))
                    if_off_k[batch] = reach * (floating_c - predicted_c[batch])
                advance(len(parts_k))
        # The interval is for the room, so it also covers the case that the sensor is wrong.
        sensor_k = sensor_error_k(line, self.balance, origins)[:, None]
        forecast = Forecast(predicted_c, predicted_c - half_width_k, predicted_c + half_width_k)
        return forecast.stretched_by(if_off_k).stretched_by(-sensor_k)

    def change_k(self, room: Room, origins: np.ndarray) -> np.ndarray:
        """The forecast change from the last reading, without the cost of its interval."""
        situations = self.situations(room, origins, self._leads)
        return np.concatenate([one.change_k(one.parts_k(self.learners)) for _, one in situations])

    @property
    def _leads(self) -> np.ndarray:
        return np.arange(1, self.steps + 1)

    def situations(self, room: Room, origins: np.ndarray, leads: np.ndarray) -> Iterator[tuple[slice, Situation]]:
        """The origins, some at a time."""
        line = Timeline(room, self.steps, self.settings.holidays)
        return self._situations(room.name, line, self.balance.filtered(line), origins, leads)

    def _situations(
        self, name: str, line: Timeline, filtered: FilteredBalance, origins: np.ndarray, leads: np.ndarray
    ) -> Iterator[tuple[slice, Situation]]:
        def features_at(origins: np.ndarray, leads: np.ndarray) -> Features:
            return self._features(line, filtered, origins, leads[None])

        prior = self.prior if self.learners.trees else NETWORK_ALONE
        earlier = self.replays.get(name) if self.replays else None
        online_state = OnlineState.of(line, origins, self.learners, features_at, prior, self.settings.level, earlier)
        if self.replays is not None:
            self.replays[name] = online_state.replayed
        for batch in batches(len(origins), len(leads)):
            found = features_at(origins[batch], leads)
            yield batch, online_state.situation(batch, found, leads, self.learners.novelty(found))

    def _features(self, line: Timeline, filtered: FilteredBalance, origins: np.ndarray, leads: np.ndarray) -> Features:
        found = features(line, origins, leads, filtered)
        return found | habits(line, origins, leads) if self.learners.pretrained else found


class OwnDirect(Direct):
    """`direct` without the pretrained network: it knows nothing but the room's history, however short."""

    takes_pretrained, prior = False, TREES_FIRST
    least_history_for_trees = pd.Timedelta(0)


class PretrainedDirect(Direct):
    """`direct` without trees, however long the room's history."""

    least_history_for_trees = pd.Timedelta.max
