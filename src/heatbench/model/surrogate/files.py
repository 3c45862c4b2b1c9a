"""Where `fit` puts its results, relative to the results folder."""

from pathlib import Path

from heatbench.base.formats import Format

LEAGUE_FILE = Path("surrogates.csv")
DETAILS_FOLDER = Path("surrogates")
PREDICTIONS_FILE = DETAILS_FOLDER / "predictions.csv"
ERRORS_FILE = DETAILS_FOLDER / "errors.csv"
LEARNING_CURVES_FILE = DETAILS_FOLDER / "learning_curves.csv"
COEFFICIENTS_FILE = DETAILS_FOLDER / "coefficients.csv"
DRAWS_FILE = DETAILS_FOLDER / "draws.parquet"
INPUTS_FILE = DETAILS_FOLDER / "inputs.csv"
SPLITS_FILE = DETAILS_FOLDER / "splits.csv"
MODELS_FOLDER = Path("models")
# Written last, so it also says that the fit is complete.
FIT_FILE = MODELS_FOLDER / "fit.json"

DRAWS = Format("posterior draws", 1)
FIT = Format("fit", 1)
MODEL = Format("surrogate", 2)


def model_path(folder: Path, name: str) -> Path:
    return folder / MODELS_FOLDER / f"{name}.npz"
