"""What `calibrate` returns and stores."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
import pandas as pd

from heatbench.base.array_files import read_record, write_record
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded, refuse_overwrite
from heatbench.base.formats import Format
from heatbench.base.results.provenance import why_stale
from heatbench.building.description import Building
from heatbench.model.calibration import findings
from heatbench.model.calibration.inference.discrepancy import Discrepancy
from heatbench.model.calibration.inference.season import Season
from heatbench.model.calibration.meters.readings import Readings
from heatbench.model.calibration.posterior import Convergence, Posterior
from heatbench.model.calibration.priors import BuildingPrior, Unknown
from heatbench.report.view import Viewable
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.year import Site

if TYPE_CHECKING:
    from heatbench.report.page import Section

KIND, MODEL_FILE = "calibration", "calibration.npz"
FILES = ("posterior.csv", "inputs.csv", "fit.csv", "summary.csv", "report.html", MODEL_FILE)

_FORMAT = Format(KIND, 1)


@dataclass(frozen=True)
class StoredYear:
    """The year of weather in which measures are priced unless another is given."""

    site: Site
    first_day: str
    hourly: dict[str, np.ndarray]
    source: str
    monthly_mean_c: list[float]
    is_typical: bool

    @classmethod
    def of(cls, year: WeatherPeriod) -> Self:
        hourly = {str(name): values.to_numpy(np.float32) for name, values in year.hourly.items()}
        return cls(
            year.site, f"{year.days[0]:%Y-%m-%d}", hourly, year.source, list(year.monthly_mean_c), year.is_typical
        )

    def period(self) -> WeatherPeriod:
        hourly = pd.DataFrame(self.hourly).astype(float)
        hourly.index = pd.date_range(self.first_day, periods=len(hourly), freq="h", name="time")
        return WeatherPeriod(self.site, hourly, self.source, tuple(self.monthly_mean_c), self.is_typical)


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Viewable):
    """Calibrated buildings. In a portfolio, each table starts with a `building` column.

    `account` says how the tables were read, and `failures` why a building of a portfolio has no posterior.
    """

    posteriors: list[Posterior]
    account: list[str]
    year: StoredYear | None
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def is_portfolio(self) -> bool:
        return len(self.posteriors) + len(self.failures) > 1

    @property
    def draws(self) -> pd.DataFrame:
        """The posterior: a row for each draw, and a column for each calibrated input."""
        return self.joined(Posterior.table)

    @property
    def inputs(self) -> pd.DataFrame:
        """Each input's median and 90 % interval after and before the meter, and whether the meter informed it."""
        return self.joined(findings.input_table)

    @property
    def fit(self) -> pd.DataFrame:
        """Each reading beside the physics model's mean."""
        return self.joined(findings.fit_table)

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each building, with Guideline 14's figures, convergence and warnings."""
        fitted = self.joined(lambda posterior: pd.DataFrame([findings.summary_row(posterior)]))
        if not self.failures:
            return fitted
        failed = pd.DataFrame({"building": list(self.failures), "not_calibrated": list(self.failures.values())})
        return pd.concat([fitted.astype({"readings": "Int64", "effective_draws": "Int64"}), failed], ignore_index=True)

    @property
    def warnings(self) -> list[str]:
        """Failures come first, and a warning that all buildings of a portfolio share is given once."""
        first, *rest = self.posteriors
        shared = [text for text in first.warnings if rest and all(text in other.warnings for other in rest)]
        own = [self.about(each, text) for each in self.posteriors for text in each.warnings if text not in shared]
        return [*(f"{name}: not calibrated: {cause}" for name, cause in self.failures.items()), *shared, *own]

    def about(self, posterior: Posterior, text: str) -> str:
        return f"{posterior.name}: {text}" if self.is_portfolio else text

    def joined(self, table_of: Callable[[Posterior], pd.DataFrame], only: Collection[str] = ()) -> pd.DataFrame:
        if not self.is_portfolio:
            return table_of(self.posteriors[0])
        tables = {each.name: table_of(each) for each in self.posteriors if not only or each.name in only}
        return pd.concat(tables, names=["building"]).reset_index(level=0).reset_index(drop=True)

    def save(self, folder: Path) -> None:
        write_record(folder / MODEL_FILE, _FORMAT, self)

    def _headline(self) -> str:
        if self.is_portfolio:
            return f"{len(self.posteriors):,} buildings"
        errors = findings.monthly_errors(self.posteriors[0])
        return f"{len(self.posteriors[0].readings):,} readings, monthly CV(RMSE) {errors.cv_rmse_pct:.1f} %"

    def _main_table(self) -> pd.DataFrame:
        return self.summary if self.is_portfolio else self.inputs

    def _sections(self) -> Sequence["Section"]:
        from heatbench.report.calibration import building_sections, portfolio_sections

        if self.is_portfolio:
            return portfolio_sections(self.posteriors, self.summary, self.warnings, self.account)
        return building_sections(self.posteriors[0], self.account)


CalibrationSource: TypeAlias = Calibration | PathLike

_STORED_KINDS = (
    Calibration,
    StoredYear,
    Posterior,
    Convergence,
    BuildingPrior,
    Unknown,
    Building,
    Season,
    Readings,
    Discrepancy,
    Site,
)


def load_calibration(folder: CalibrationSource) -> Calibration:
    """The calibration that `calibrate` left in a folder."""
    if isinstance(folder, Calibration):
        return folder
    path = home_expanded(folder)
    if not (path / MODEL_FILE).is_file():
        raise InputError(f"{path}: holds no calibration. Give the folder that `heatbench calibrate` wrote.")
    if cause := why_stale(path, KIND, [MODEL_FILE]):
        raise InputError(f"{path}: {cause}. Run `heatbench calibrate` again.")
    calibration: Calibration = read_record(path / MODEL_FILE, _FORMAT, _STORED_KINDS)
    return calibration


def refuse_own_file(out: PathLike, calibration: CalibrationSource) -> None:
    if not isinstance(calibration, Calibration):
        refuse_overwrite(out, *(home_expanded(calibration) / name for name in FILES))
