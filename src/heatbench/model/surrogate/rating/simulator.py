"""The model, asked about buildings of which little is known, and about their peers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.progress import progress
from heatbench.building.catalog import DEFAULTS, resolve_building
from heatbench.building.description import Building
from heatbench.model.surrogate.cases import HEATING
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.hybrid import ConstantBase, Hybrid
from heatbench.model.surrogate.rating import peers

# Added to heating before taking ratios, which mean nothing where it is near zero.
SOFTENING_KWH_M2 = 3.0
_CHUNK_PEER_SETS = 16


@dataclass(frozen=True)
class Simulator:
    model: HeatingModel
    level: float
    # For each cell of the climate column, a name that the model knows, or a Weather.
    climates: dict[str, Any]

    @property
    def knows_envelopes(self) -> bool:
        surrogate = self.model.surrogate
        return isinstance(surrogate, Hybrid) and not isinstance(surrogate.base, ConstantBase)

    @property
    def hdd_k_d(self) -> dict[str, float]:
        from heatbench.weather.summary import descriptors

        known = self.model.climates
        return {
            cell: (known[climate] if isinstance(climate, str) else descriptors(climate)).get("hdd_k_d", np.nan)
            for cell, climate in self.climates.items()
        }

    def default(self, name: str) -> Any:
        return self.model.domain.fixed.get(name, DEFAULTS[name])

    def resolve(self, row: dict[str, Any]) -> Building:
        given = {name: value for name, value in row.items() if name != "climate" and pd.notna(value)}
        return resolve_building(self.model.domain.fixed | given, self.model.domain.full_catalog)

    def predict(self, buildings: pd.DataFrame) -> pd.DataFrame:
        table = buildings.assign(wwr=pd.Series(buildings.get("wwr"), index=buildings.index).fillna(self.default("wwr")))
        if "climate" in table:
            table["climate"] = [self.climates[cell] for cell in table["climate"]]
        return self.model.predict(table, self.level)

    def peer_ratios(self, buildings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Sets of peers' heating, as ratios to the building that they vary round; and each building's set."""
        draws = peers.normal_draws()["unmodelled"]
        if not self.knows_envelopes:
            return np.exp(peers.WHOLE_SPREAD * draws)[None], np.zeros(len(buildings), dtype=int)
        coarse = peers.rounded(buildings)
        sets = coarse.groupby(list(coarse.columns), dropna=False, sort=False).ngroup().to_numpy()
        centres = coarse.iloc[np.unique(sets, return_index=True)[1]]
        ratios = []
        with progress("Predicting their peers", len(centres)) as advance:
            for start in range(0, len(centres), _CHUNK_PEER_SETS):
                ratios.append(self._ratios_round(centres.iloc[start : start + _CHUNK_PEER_SETS]))
                advance(len(ratios[-1]))
        return np.concatenate(ratios) * np.exp(peers.UNMODELLED_SPREAD * draws), sets

    def _ratios_round(self, centres: pd.DataFrame) -> np.ndarray:
        tables = []
        for row in centres.to_dict("records"):
            centre = self.resolve(row)
            others = peers.peers_of(centre, [name for name, value in row.items() if pd.notna(value)])
            tables.append(pd.concat([pd.DataFrame([centre.inputs()]), others]).assign(climate=row["climate"]))
        heating = self.predict(pd.concat(tables, ignore_index=True))[HEATING].to_numpy()
        softened = heating.reshape(len(tables), -1) + SOFTENING_KWH_M2
        return softened[:, 1:] / softened[:, :1]

    def kinds(self, buildings: pd.DataFrame) -> pd.Series:
        kinds = pd.Series(buildings.get("function"), index=buildings.index, dtype="str").fillna("")
        if not self.knows_envelopes:
            return kinds
        envelopes = pd.Series(buildings.get("envelope"), index=buildings.index, dtype="str")
        return kinds + ", " + envelopes.fillna(self.default("envelope"))

    def assumptions(self, buildings: pd.DataFrame) -> list[str]:
        if not self.knows_envelopes:
            return [f"{self.model.name} cannot vary envelope or operation, so one assumed spread stands for them."]
        if "envelope" not in buildings or buildings["envelope"].isna().any():
            preset = self.default("envelope")
            return [f"A building with no envelope is set against {preset} (choose with --envelope)."]
        return []
