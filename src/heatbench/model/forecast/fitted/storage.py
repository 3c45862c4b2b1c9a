"""A fitted model as a folder: a JSON description, boosters in XGBoost's own format, arrays and recent readings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import xgboost

from heatbench.base.errors import InputError
from heatbench.base.files import fingerprint, replacing
from heatbench.base.formats import Format
from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.forecaster import Direct
from heatbench.model.forecast.direct.learners import Learners
from heatbench.model.forecast.direct.pretrained import Pretrained, load_pretrained
from heatbench.model.forecast.direct.saved_by_0_1 import PlanLearners, PlannedDirect
from heatbench.model.forecast.direct.trees import ChangeTrees
from heatbench.model.forecast.fitted.familiar import Familiar
from heatbench.model.forecast.fitted.room_model import RoomModel
from heatbench.model.forecast.paper.forecaster import BlindPaper, Paper
from heatbench.model.forecast.paper.grid import Trees
from heatbench.model.forecast.planned.forecaster import Planned
from heatbench.model.forecast.protocol import Settings

MODEL_FILE = "forecaster.json"

_MODEL, _READINGS = Format("forecaster", 3), Format("remembered readings", 1)
_PARTS_FOLDER = "forecaster"


def save_model(model: RoomModel, folder: Path) -> None:
    """The description is written last and names its parts by content, so a crash leaves the old model whole."""
    parts, settings = folder / _PARTS_FOLDER, model.blind.settings
    content: dict[str, Any] = {
        "kind": model.kind,
        "step_s": model.blind.step.total_seconds(),
        "horizon_s": settings.horizon.total_seconds(),
        "settings": {"holidays": settings.holidays, "effort": settings.effort, "seed": settings.seed},
        "options": dict(model.options),
        "account": list(model.account),
        "familiar": asdict(model.familiar),
        "recent": {name: _save_readings(readings, parts) for name, readings in model.recent.items()},
    }
    for role, forecaster in (("blind", model.blind), ("planned", model.planned)):
        if isinstance(forecaster, Direct):
            trees, pretrained = forecaster.learners.trees or ChangeTrees([], []), forecaster.learners.pretrained
            boosters = [_save_booster(booster, parts) for booster in trees.boosters]
            content[role] = {"boosters": boosters, "columns": list(trees.names), "balance": asdict(forecaster.balance)}
            content[role]["network"] = _save_network(pretrained, parts) if pretrained else None
        elif isinstance(forecaster, Planned):
            content[role] = {"balances": {room: asdict(balance) for room, balance in forecaster.balances.items()}}
        elif forecaster is not None:
            boosters = [_save_booster(forecaster.booster, parts)]
            content[role] = {"boosters": boosters, "columns": forecaster.columns, "trees": asdict(forecaster.trees)}
    _MODEL.write_json(folder / MODEL_FILE, content)


def folder_of(given: Path) -> Path:
    return given.parent if given.name == MODEL_FILE else given


def load_model(folder: Path) -> RoomModel:
    path = folder_of(folder) / MODEL_FILE
    if not path.is_file():
        raise InputError(f"{folder}: there is no {MODEL_FILE} here. Give a folder that `forecast fit` wrote.")
    content, parts = _MODEL.read_json(path), path.parent / _PARTS_FOLDER
    try:
        settings = Settings(pd.Timedelta(seconds=content["horizon_s"]), **content["settings"])
        blind = _forecaster(content, "blind", settings, parts)
        planned: Direct | Paper | Planned | None = None
        if "balances" in content.get("planned", ()) and isinstance(blind, Direct):
            planned = Planned("direct-planned", settings)
            planned.step, planned.blind = blind.step, blind
            planned.balances = {room: HeatBalance(**one) for room, one in content["planned"]["balances"].items()}
        elif "planned" in content:
            planned = _forecaster(content, "planned", settings, parts)
        recent = {
            room: _READINGS.read_parquet(parts / name).set_index("time") for room, name in content["recent"].items()
        }
        # Release 0.1 did not store it.
        familiar = Familiar(**content["familiar"]) if "familiar" in content else Familiar.of(recent.values())
        return RoomModel(content["kind"], blind, planned, recent, content["options"], content["account"], familiar)
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: the file is damaged ({error}). Fit the model again.") from None


def _forecaster(content: dict[str, Any], role: str, settings: Settings, parts: Path) -> Direct | Paper:
    stored = content[role]
    boosters = [_load_booster(parts / name) for name in stored["boosters"]]
    forecaster: Direct | Paper
    if content["kind"] == "paper":
        kind, name = (BlindPaper, "paper-blind") if role == "blind" else (Paper, "paper")
        forecaster = kind(name, settings, trees=Trees(**stored["trees"]))
        forecaster.booster, forecaster.columns = boosters[0], stored["columns"]
    else:
        forecaster = Direct("direct", settings) if role == "blind" else PlannedDirect("direct-planned", settings)
        trees = ChangeTrees(boosters, stored["columns"]) if boosters else None
        pretrained = load_pretrained(parts / stored["network"])
        forecaster.learners = (Learners if role == "blind" else PlanLearners)(trees, pretrained)
        forecaster.balance = HeatBalance(**stored["balance"])
    forecaster.step = pd.Timedelta(seconds=content["step_s"])
    return forecaster


def _part_name(content: bytes, suffix: str) -> str:
    return f"part-{fingerprint(content)[:16]}{suffix}"


def _save_booster(booster: xgboost.Booster, parts: Path) -> str:
    content = bytes(booster.save_raw("ubj"))
    with replacing(parts / (name := _part_name(content, ".ubj"))) as scratch:
        scratch.write_bytes(content)
    return name


def _load_booster(path: Path) -> xgboost.Booster:
    # XGBoost can crash on a damaged file, so it only gets one that matches its name.
    if not path.is_file() or _part_name(content := path.read_bytes(), ".ubj") != path.name:
        raise InputError(f"{path}: this part of the model is missing or damaged. Fit the model again.")
    return xgboost.Booster(model_file=bytearray(content))


def _save_network(pretrained: Pretrained, parts: Path) -> str:
    """The model keeps its own copy, so that a release with another network does not change its forecasts."""
    pretrained.save(parts / (name := _part_name(pretrained.network.first.tobytes(), ".npz")))
    return name


def _save_readings(readings: pd.DataFrame, parts: Path) -> str:
    name = _part_name(pd.util.hash_pandas_object(readings).to_numpy().tobytes(), ".parquet")
    _READINGS.write_parquet(parts / name, readings.reset_index())
    return name
