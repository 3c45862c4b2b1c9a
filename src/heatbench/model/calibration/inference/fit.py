"""The posterior of one building, from one or two thousand runs of the physics model.

Runs of the prior give a first emulator. On it we find the mode, the size of the model's error and the summer
shut-off; run the physics round that mode; and refit, until the mode stays put. MCMC then samples on the emulator.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import linalg, sparse, special
from scipy.stats import qmc

from heatbench.model.calibration.forward import Days, metered_kwh_m2, space_heating_kwh_m2, standing_loss_shares
from heatbench.model.calibration.inference.discrepancy import Discrepancy, outlier_variances, scale_of
from heatbench.model.calibration.inference.emulator import Emulator, coordinates
from heatbench.model.calibration.inference.sampler import Laplace, laplace, sample, slopes
from heatbench.model.calibration.inference.season import Season
from heatbench.model.calibration.meters.readings import Readings
from heatbench.model.calibration.priors import EFFICIENCY, HOT_WATER, STANDING_LOSS, WEATHER_FACTOR, BuildingPrior

DRAWS = 256

_MONDAY = 4  # a day's number
_RUNS_A_ROUND = 256
_MOST_ROUNDS = 7
_SETTLED_SD = 1.0  # of the last round's runs: a mode that moves less is still among them
# Runs of the prior only steady the emulator far from the posterior.
_PRIOR_RUN_WEIGHT, _EARLIER_RUN_WEIGHT = 0.01, 0.3
# Errors that last for months leave the level free, and the fit would then follow the swings from week to week and miss
# the total by up to 13 %. So the physics must also give the meter's total, to within this share.
_TOTAL_ERROR = 0.02
_SHORT_CHAIN, _WARM_UP, _LONG_CHAIN, _MOST_LONG_CHAINS = 100, 400, 500, 30


def even_normals(count: int, dimensions: int, random: np.random.Generator) -> np.ndarray:
    return special.ndtri(qmc.Sobol(dimensions, rng=random).random(count).clip(1e-4, 1 - 1e-4))


@dataclass(eq=False)
class PhysicsRuns:
    """The physics model's daily space heating at each round's points."""

    prior: BuildingPrior
    days: Days
    points: list[np.ndarray] = field(default_factory=list)
    heating_kwh_m2: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of_prior(cls, prior: BuildingPrior, days: Days, random: np.random.Generator) -> "PhysicsRuns":
        runs = cls(prior, days)
        runs.add(even_normals(_RUNS_A_ROUND, len(prior.unknowns), random))
        return runs

    def add(self, points: np.ndarray) -> None:
        self.points.append(points)
        self.heating_kwh_m2.append(space_heating_kwh_m2(self.prior.building, self.inputs(points), self.days))

    def inputs(self, points: np.ndarray) -> dict[str, Any]:
        return self.prior.centre | self.prior.inputs(points)

    def latest_metered_kwh_m2(self, is_on: np.ndarray | float = 1.0) -> np.ndarray:
        inputs = self.inputs(self.points[-1])
        heating_kwh_m2 = self.heating_kwh_m2[-1] * np.reshape(inputs.get(WEATHER_FACTOR, 1), (-1, 1))
        return metered_kwh_m2(heating_kwh_m2, is_on, inputs, self.days)

    def emulator(self) -> Emulator:
        weights = np.full(len(self.points), _EARLIER_RUN_WEIGHT)
        weights[0], weights[-1] = _PRIOR_RUN_WEIGHT, 1
        inputs = self.prior.inputs(np.vstack(self.points))
        return Emulator.fit(
            coordinates(inputs, self.prior.building.heating_setpoint_c),
            np.vstack(self.heating_kwh_m2),
            np.repeat(weights, [len(points) for points in self.points]),
        )


@dataclass(eq=False)
class Inference:
    """The state of one building's fit. Readings and predictions are in kWh/m2."""

    runs: PhysicsRuns
    readings: Readings
    random: np.random.Generator

    def __post_init__(self) -> None:
        self.prior, self.days = self.runs.prior, self.runs.days
        totalling, self._period_count = _totalling(self.readings, self.days)
        self.summing, self.observed = totalling @ self.readings.summing(), totalling @ self.readings.kwh
        self.mean_kwh_m2 = float(self.readings.kwh.sum() / self.readings.lengths_d.sum())
        self.discrepancy = Discrepancy.usual(typical_weather=self.days.weather.is_typical)
        self.season = Season.never_off(DRAWS)
        self.outliers = np.zeros(len(self.observed))
        self.mode = np.zeros(len(self.prior.unknowns))
        self._first_normal = self._refit(passes=3)

    def log_evidence(self) -> float:
        """The log density of the readings' totals as shares of their mean, in the model that is linear round the mode.

        Being free of the unit, it can be compared between priors and between units of the same meter.
        """
        residuals, spread = self._linearised()
        root = linalg.cholesky(spread + self.covariance, lower=True)
        whitened = linalg.solve_triangular(root, residuals, lower=True)
        return float(-whitened @ whitened / 2 - np.log(root.diagonal() / self.mean_kwh_m2).sum())

    def run(self) -> np.ndarray:
        """The chains. Afterwards the latest runs are DRAWS draws from them."""
        normal = self._first_normal
        for _ in range(_MOST_ROUNDS - 2):
            self.runs.add(normal.at(even_normals(_RUNS_A_ROUND, len(self.mode), self.random)))
            earlier, normal = normal, self._refit(passes=1)
            if np.linalg.norm(np.linalg.solve(earlier.root, normal.mode - earlier.mode)) < _SETTLED_SD:
                break
        self.runs.add(_evenly(sample(self._misfits, normal, _SHORT_CHAIN, _SHORT_CHAIN, self.random), _RUNS_A_ROUND))
        normal = self._refit(passes=1)
        chains = sample(self._misfits, normal, _WARM_UP, _LONG_CHAIN, self.random, _MOST_LONG_CHAINS)
        self.runs.add(_evenly(chains, DRAWS))
        return chains

    def emulated(self, points: np.ndarray) -> np.ndarray:
        """The totals that the emulator expects."""
        return self._weights(points) @ self._basis

    def error_of_readings(self, fitted: np.ndarray) -> tuple[Discrepancy, np.ndarray]:
        """The discrepancy and the outliers' variances for single readings, given each draw's value of each."""
        if not self.readings.is_daily:
            return self.discrepancy, self.outliers
        residuals, scaled_summing = self.readings.kwh - fitted.mean(axis=0), self.readings.summing() * self.scale
        days, spread = self.days.numbers, np.cov(fitted.T)
        discrepancy = self.discrepancy.fitted(days, scaled_summing, residuals, spread)
        outliers = outlier_variances(residuals, spread + discrepancy.of_readings(days, scaled_summing))
        return discrepancy.fitted(days, scaled_summing, residuals, spread + np.diag(outliers)), outliers

    def _refit(self, passes: int) -> Laplace:
        self.emulator = self.runs.emulator()
        loss_shares = standing_loss_shares(self.prior.centre, self.days)
        self._switched_basis = np.vstack([self.emulator.coefficients, loss_shares])
        for _ in range(passes):
            self._condition()
            self.mode = self._laplace().mode
            self._condition()
            self._fit_error_and_season()
        self._condition()
        normal = self._laplace()
        self.mode = normal.mode
        return normal

    def _laplace(self) -> Laplace:
        tried = self.runs.points[-1]
        best = tried[np.argmin(np.square(self._misfits(tried)).sum(axis=1) + np.square(tried).sum(axis=1))]
        return laplace(self._misfits, np.array([self.mode, best]))

    def _weights(self, points: np.ndarray) -> np.ndarray:
        """A reading is linear in these: the emulator's terms, standing loss and hot water, over the efficiency."""
        inputs = self.prior.inputs(points)
        terms = self.emulator.terms(coordinates(inputs, self.prior.building.heating_setpoint_c))
        known = self.prior.operation | inputs
        weights = np.empty((len(points), terms.shape[1] + 2))
        weights[:, :-2] = terms * np.reshape(known.get(WEATHER_FACTOR, 1), (-1, 1))
        weights[:, -2], weights[:, -1] = known[STANDING_LOSS], known[HOT_WATER]
        return weights / np.reshape(known[EFFICIENCY], (-1, 1))

    def _misfits(self, points: np.ndarray) -> np.ndarray:
        return self._weights(points) @ self._whitened_basis - self._whitened_readings

    def _condition(self) -> None:
        """Set the likelihood for the present mode, season and discrepancy."""
        self.share_on = self.season.is_on(self.days.weather.days).mean(axis=0)
        daily_basis = np.vstack([self._switched_basis * self.share_on, self.days.hot_water_shares])
        self._basis = daily_basis @ self.summing.T
        expected = (self._weights(self.mode[None]) @ daily_basis)[0].clip(min=1e-9)
        self.scale = scale_of(expected * self.observed.sum() / (self.summing @ expected).sum(), self.mean_kwh_m2)
        errors = self.summing @ (self.emulator.errors * self.share_on).T / self.prior.operation[EFFICIENCY]
        self._emulator_covariance = errors @ errors.T / errors.shape[1]
        self.covariance = self._discrepancy_covariance() + np.diag(self.outliers)
        root = linalg.cholesky(self.covariance + self._emulator_covariance, lower=True)
        columns = np.column_stack([self._basis.T, self.observed])
        is_counted = (self.outliers == 0) & (np.arange(len(self.observed)) < self._period_count)
        total_sd = np.hypot(_TOTAL_ERROR * self.readings.kwh.sum(), np.sqrt(np.mean((is_counted @ errors) ** 2)))
        whitened = np.vstack([linalg.solve_triangular(root, columns, lower=True), is_counted @ columns / total_sd])
        # The same sums of squares from no more columns than there are terms, however many the readings.
        compressed = np.asarray(np.linalg.qr(whitened, mode="r"))
        self._whitened_basis, self._whitened_readings = compressed[:, :-1].T.copy(), compressed[:, -1]

    def _discrepancy_covariance(self) -> np.ndarray:
        return self.discrepancy.of_readings(self.days.numbers, self.summing * self.scale)

    def _linearised(self) -> tuple[np.ndarray, np.ndarray]:
        """With the model linear round the mode: the residuals at the prior's centre, and their covariance from the
        unknown inputs and the emulator."""
        jacobian = slopes(self.emulated, self.mode)
        residuals = self.observed - self.emulated(self.mode[None])[0] + jacobian @ self.mode
        return residuals, jacobian @ jacobian.T + self._emulator_covariance

    def _fit_error_and_season(self) -> None:
        """Each with the inputs integrated out."""
        residuals, other = self._linearised()
        heating = (self._weights(self.mode[None])[:, :-1] @ self._switched_basis)[0]
        # Or a bill in which the heating starts would pass for an outlier, and then no longer tell the date.
        by_season = np.atleast_2d(np.cov(self.summing @ (heating * self.season.is_on(self.days.weather.days)).T))
        self.outliers = outlier_variances(residuals, other + by_season + self._discrepancy_covariance())
        other += np.diag(self.outliers)
        scaled_summing = self.summing * self.scale
        self.discrepancy = self.discrepancy.fitted(self.days.numbers, scaled_summing, residuals, other + by_season)
        if {"heating_start", "heating_end"} & set(self.prior.stated):
            return
        all_year_residuals = residuals - self.summing @ (heating * (1 - self.share_on))
        root = linalg.cholesky(other + self._discrepancy_covariance(), lower=True)
        columns = np.column_stack([(self.summing * heating).toarray(), all_year_residuals])
        whitened = linalg.solve_triangular(root, columns, lower=True)
        self.season = Season.inferred(self.days.weather, whitened[:, :-1], whitened[:, -1], DRAWS, self.random)


def _totalling(readings: Readings, days: Days) -> tuple[sparse.csr_array, int]:
    """The matrix that gives the totals to which the inputs are fitted: bills, or each week and then all days off.
    And the number of those bills or weeks.

    From one day to the next, a real building follows its controls and the size of its plant, which the model lacks.
    Fitted to single days, the envelope would be bent to mimic them.
    """
    count = len(readings)
    if not readings.is_daily:
        return sparse.eye_array(count, format="csr"), count
    weeks = np.unique((readings.first - _MONDAY) // 7, return_inverse=True)[1]
    totalling = sparse.csr_array((np.ones(count), (weeks, np.arange(count))))
    is_off = readings.means(days.off) == 1
    week_count = totalling.shape[0]
    if set(weeks[is_off]) & set(weeks[~is_off]):
        totalling = sparse.vstack([totalling, sparse.csr_array(1.0 * is_off[None])], "csr")
    return totalling, week_count


def _evenly(chains: np.ndarray, count: int) -> np.ndarray:
    """As many draws from each chain, as far apart as can be."""
    each = count // len(chains)
    return chains[:, np.linspace(0, chains.shape[1] - 1, each).astype(int)].reshape(count, -1)
