"""Amazon's Chronos-Bolt, an earlier and smaller general forecaster, as a peer. It needs the extra `chronos`."""

import numpy as np
import torch

from heatbench.model.forecast.chronos import Chronos
from heatbench.model.forecast.protocol import Settings


class ChronosBolt(Chronos):
    def __init__(self, weights: str) -> None:
        super().__init__(weights.rpartition("/")[2], Settings())
        self.weights = weights

    def _task(self, room_c: np.ndarray, inputs: dict[str, np.ndarray], origin: int) -> torch.Tensor:
        """It takes no covariates."""
        return torch.tensor(super()._task(room_c, inputs, origin)["target"])
