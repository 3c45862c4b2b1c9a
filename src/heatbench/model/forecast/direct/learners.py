"""The learnt parts of `direct` that stay as they were fitted: the room's own trees and the pretrained network."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.matrix import stacked
from heatbench.model.forecast.direct.pretrained import Pretrained
from heatbench.model.forecast.direct.trees import ChangeTrees

_LINEAR_INPUTS = (
    *("change_10min_k", "change_30min_k", "change_1h_k", "change_2h_k"),
    *("above_1h_mean_k", "above_3h_mean_k", "above_24h_mean_k"),
    *("yesterday_change_k", "recent_days_change_k", "usual_days_change_k"),
    *("similar_days_change_k", "weekly_days_change_k"),
    *("above_recent_days_k", "above_usual_days_k", "above_similar_days_k"),
    *("unusual_change_0.5h_k", "unusual_change_2h_k", "unusual_change_6h_k"),
    *("outdoor_above_usual_days_k", "outdoor_change_3h_k"),
    *("hvac_above_usual_days", "recent_days_hvac_change", "recent_days_setpoint_change"),
    "heat_balance_change_k",
)


@dataclass(frozen=True)
class Learners:
    """One that is left out forecasts no change."""

    trees: ChangeTrees | None
    pretrained: Pretrained | None
    linear_inputs: ClassVar[tuple[str, ...]] = _LINEAR_INPUTS  # of the ridge that corrects the network

    def changes_k(self, found: Features, unseen_days: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        none_k = np.zeros(found["hour_then"].shape, np.float32)
        trees_k = self.trees.change_k(found, unseen_days) if self.trees else none_k
        return trees_k, self.pretrained.change_k(found) if self.pretrained else none_k

    def linear_matrix(self, found: Features, pretrained_k: np.ndarray) -> np.ndarray:
        matrix = stacked(found | {"pretrained_k": pretrained_k}, [*self.linear_inputs, "pretrained_k"])
        return np.nan_to_num(matrix, copy=False)

    def novelty(self, found: Features) -> np.ndarray:
        """From 0 to 1: how far a case is outside what they learnt from. Of the past alone, none is."""
        return np.zeros(found["hour_then"].shape)
