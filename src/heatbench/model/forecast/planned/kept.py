"""What a running model keeps of a room's replay, so that it works only on the trials that new readings can change."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.online.linear import DailyRidge
from heatbench.model.forecast.direct.online.replayed import Replayed, unchanged_rows
from heatbench.model.forecast.direct.online.trials import Trials


@dataclass
class KeptTrials:
    """`arrays` have a row for each trial, and the first `count` rows came from an earlier replay.

    A trial reads the commands of the hours that it forecasts, so only those at `ended` are final.
    `ridge` was fitted on `day`.
    """

    readings: pd.DataFrame
    ended: pd.DatetimeIndex
    day: int
    count: int = 0
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    ridge: DailyRidge | None = None

    @classmethod
    def of(cls, line: Timeline, trials: Trials, until: int, earlier: Self | None) -> Self:
        ended = trials.origins[trials.origins + line.ahead <= until]
        kept = cls(line.readings, line.clock.times[ended], int(line.clock.day(trials.origins).max(initial=0)))
        if earlier is None:
            return kept
        rows = unchanged_rows(earlier.ended, earlier.readings, line, ended, line.ahead)
        kept.count = rows.stop - rows.start
        if kept.count:
            kept.arrays = {name: values[rows] for name, values in earlier.arrays.items()}
            if earlier.ridge and earlier.day == kept.day and earlier._agrees_up_to_its_fit(line):
                dropped = (line.readings.index[0] - earlier.readings.index[0]) // line.step
                kept.ridge = replace(earlier.ridge, fitted_at=earlier.ridge.fitted_at - dropped)
        return kept

    def completed(self, name: str, rest: np.ndarray) -> np.ndarray:
        """The rows that were kept, and then those of the other trials."""
        self.arrays[name] = np.concatenate([self.arrays[name], rest]) if self.count else rest
        return self.arrays[name]

    def _agrees_up_to_its_fit(self, line: Timeline) -> bool:
        """The ridge has also learnt from the short leads of trials that are not final."""
        assert self.ridge
        last_day = slice(self.ended[-1], self.readings.index[self.ridge.fitted_at[-1]])
        return self.readings.loc[last_day].equals(line.readings.loc[last_day])


@dataclass(frozen=True)
class Replays:
    """`blind` has `direct`'s by horizon and room. `planned` is by room, horizon and the inputs that are supplied."""

    blind: defaultdict[int, dict[str, Replayed]] = field(default_factory=lambda: defaultdict(dict))
    planned: dict[tuple[object, ...], KeptTrials] = field(default_factory=dict)
