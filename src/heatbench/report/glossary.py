"""What each model, scenario and measure is, in plain words, and the papers that they come from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

# A page cites those that it mentions by these names.
PAPERS = {
    "heating paper": (
        "Research on Heating Energy Benchmarks for Office Buildings Based on Bayesian Framework. "
        "Buildings 16(10), 1853, 2026. doi:10.3390/buildings16101853"
    ),
    "room-temperature paper": (
        "Mao, Grammenos and Karagiannis. Data analysis and interpretable machine learning for HVAC predictive "
        "control. Science and Technology for the Built Environment 29(7), 698-718, 2023. "
        "doi:10.1080/23744731.2023.2239081"
    ),
}

SURROGATES = {
    "hybrid": "an hourly physics model, corrected by a Gaussian process that is fitted to the runs",
    "refined": "the model that ships with heatbench, corrected by these runs",
    "paper": "the heating paper's Bayesian regression, fitted to the logarithm of the result",
    "paper-linear": "the heating paper's regression as it is printed, with no logarithm",
    "xgboost": "boosted decision trees on the same inputs, as a yardstick",
}
FORECASTERS = {
    "persistence": "the yardstick: the room stays at its last reading",
    "yesterday": "the room repeats its reading of the same time yesterday",
    "paper": "the room-temperature paper's decision trees, which forecast one step at a time",
    "paper-blind": "the room-temperature paper's trees, which take the coming hours to be like yesterday's",
    "direct": "heatbench's forecaster: the last reading plus a change, learnt from the room's past",
    "direct-planned": "a heat balance of the room, run through the coming hours and corrected by its past errors",
    "direct-own": "direct without its network that was pretrained on simulated rooms",
    "direct-pretrained": "direct without the trees that it fits to the room",
    "direct-events": "direct, trained on simulated events as well as on normal days",
    "chronos-2": "Amazon's pretrained forecaster of any time series",
    "chronos-2-planned": "Amazon's pretrained forecaster, given the log's other columns for the coming hours",
}
CONTROLLERS = {
    "timer": "starts the plant a fixed time before the room is used",
    "adaptive": "optimum start and stop, which learns how quickly the room recovers",
    "paper": "plans the start and stop with the room-temperature paper's forecaster",
    "direct": "plans the start and stop with heatbench's heat balance of the room",
    "oracle": "the best possible start and stop, found by knowing all that will happen",
}
SCENARIOS = {
    "cold_snap": "the weather turns much colder",
    "heat_wave": "the weather turns much hotter",
    "outage": "the plant delivers nothing, whatever is commanded",
    "capacity_loss": "the plant loses a share of its capacity",
    "setpoint_change": "the set points are moved",
    "changed_hours": "people come and go at other hours",
    "shutdown": "nobody comes, and the HVAC stays off",
    "open_window": "a window is left open",
    "hvac_off": "the HVAC is switched off",
    "dropout": "readings go missing",
    "stuck": "the sensor keeps giving the same reading",
    "spikes": "some readings are far too high or too low",
    "drift": "the sensor's error grows steadily",
    "transfer": "the model learnt in another building or climate",
}
MEASURES = {
    "surrogate": "a quick model that is fitted to the runs, and predicts other buildings without simulating them",
    "CV(RMSE)": "the root-mean-square error, as a share of the mean",
    "NMBE": "the mean error, as a share of the mean: a bias",
    "Guideline 14": "ASHRAE's limits on the error and the bias of a building's energy model",
    "R-hat": "how far the sampler's chains disagree; 1 means not at all",
    "MAE": "mean absolute error",
    "MSE": "mean squared error",
    "lead": "how far ahead a forecast looks",
    "like day": "an earlier day of the same kind: a working day, or a day off",
    "PMV": "predicted mean vote: how warm people feel, from -3 (cold) to +3 (hot)",
    "SHAP": "each input's share of a forecast's difference from the usual forecast",
    "LIME": "a second opinion on those shares, from a linear model of similar forecasts",
    "PF-FRA": "the room-temperature paper's test of which cycles in the forecasts each input carries",
    "ADF": "the augmented Dickey-Fuller test of whether a series returns to its mean",
}


@dataclass(frozen=True)
class GlossaryEntry:
    name: str
    meaning: str

    def is_in(self, text: str) -> bool:
        """As a word of its own: "paper" is in neither "paper-linear" nor "the paper's"."""
        return re.search(rf"(?<![\w-]){re.escape(self.name)}(?![\w+'-])", text) is not None


def terms(meanings: Mapping[str, str], names: Iterable[str]) -> list[GlossaryEntry]:
    """Those of `names` that have a meaning. A user's own model has none."""
    return [GlossaryEntry(name, meanings[name]) for name in dict.fromkeys(names) if name in meanings]


def measures(*names: str) -> list[GlossaryEntry]:
    return [GlossaryEntry(name, MEASURES[name]) for name in names]


def scenario_terms(kind_by_name: Mapping[str, str]) -> list[GlossaryEntry]:
    """Under the names that the study gave them."""
    return [GlossaryEntry(name, SCENARIOS[kind]) for name, kind in kind_by_name.items() if kind in SCENARIOS]
