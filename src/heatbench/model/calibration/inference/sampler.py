"""The mode and the draws of a posterior whose prior is standard normal and whose misfits are too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize

CHAINS = 32

_NUDGE = 0.15  # wide enough to see across the kink where an input meets its limit
_ADAPTING_STEPS = 100
_AIMED_ACCEPTANCE, _LONGEST_STEP, _LOG_STEP_SD = 0.3, 2.0, 0.7
_T_FREEDOM = 8
_FIXED_PRECISION = 30  # times the prior's
_THINNING = 10
_MOST_SHARE_BETWEEN_CHAINS = 0.075  # an R-hat of about 1.04

Misfits = Callable[[np.ndarray], np.ndarray]  # from a row for each point to a row of whitened residuals for each


def slopes(function: Misfits, point: np.ndarray) -> np.ndarray:
    """The Jacobian, by central differences."""
    nudges = _NUDGE * np.eye(len(point))
    above, below = np.split(function(np.vstack([point + nudges, point - nudges])), 2)
    return (above - below).T / (2 * _NUDGE)


@dataclass(frozen=True, eq=False)
class Laplace:
    mode: np.ndarray
    root: np.ndarray  # of the covariance

    def at(self, normals: np.ndarray) -> np.ndarray:
        return self.mode + normals @ self.root.T


def laplace(misfits: Misfits, starts: np.ndarray) -> Laplace:
    """The normal approximation at the best of the modes that Gauss-Newton steps reach from these points."""

    def with_prior(points: np.ndarray) -> np.ndarray:
        return np.hstack([points, misfits(points)])

    def search(start: np.ndarray) -> optimize.OptimizeResult:
        return optimize.least_squares(
            lambda point: with_prior(point[None])[0],
            start,
            lambda point: slopes(with_prior, point),
            method="lm",
            max_nfev=20,
            ftol=1e-3,
            x_scale=1.0,
        )

    best = min(map(search, starts), key=lambda found: found.cost)
    jacobian = slopes(with_prior, best.x)
    return Laplace(best.x, np.linalg.cholesky(np.linalg.inv(jacobian.T @ jacobian)))


def sample(
    misfits: Misfits, start: Laplace, warm_up: int, steps: int, random: np.random.Generator, most_repeats: int = 1
) -> np.ndarray:
    """Metropolis draws by chain, draw and input. While the chains disagree, the `steps` are repeated."""
    bent = _bending(misfits, start.mode)

    def log_density(straight: np.ndarray) -> np.ndarray:
        points = bent(straight)
        return -(np.square(points).sum(axis=1) + np.square(misfits(points)).sum(axis=1)) / 2

    count = len(start.mode)
    moves, points = _Moves(start, np.full(count, 1 / count), random), start.at(random.standard_normal((CHAINS, count)))
    densities, step_sizes = log_density(points), [0.5, 1.0]
    path = np.empty((warm_up + most_repeats * steps, CHAINS, count))
    for step in range(len(path)):
        kept = path[warm_up:step]
        if len(kept) and len(kept) % steps == 0 and _shares_between_chains(kept).max() < _MOST_SHARE_BETWEEN_CHAINS:
            path = path[:step]
            break
        kind = step % 2
        # Steps of mixed sizes keep a chain from sticking where the posterior is narrow.
        sizes = step_sizes[kind] * random.lognormal(0, _LOG_STEP_SD, (CHAINS, 1))
        proposed, log_ratios = (moves.of_all_inputs, moves.of_one_input)[kind](points, sizes)
        new_densities = log_density(proposed)
        accepted = np.log(random.random(CHAINS)) < new_densities - densities + log_ratios
        points[accepted], densities[accepted] = proposed[accepted], new_densities[accepted]
        path[step] = points
        if step < warm_up:
            step_sizes[kind] = min(
                step_sizes[kind] * np.exp(0.3 * (accepted.mean() - _AIMED_ACCEPTANCE)), _LONGEST_STEP
            )
            if (step + 1) % _ADAPTING_STEPS == 0:
                moves = _Moves.fitted(path[step // 2 : step + 1], random)
    chains = path[warm_up + _THINNING - 1 :: _THINNING].swapaxes(0, 1)
    return np.array([bent(chain) for chain in chains])


def _bending(misfits: Misfits, mode: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The map to the inputs from coordinates in which the posterior's narrow ridges are nearly straight.

    It adds a Gauss-Newton step in the directions that the readings fix. The step depends only on the other
    directions, so the map is a shear, which keeps volumes and so densities.
    """
    jacobian = slopes(misfits, mode)
    precisions, directions = np.linalg.eigh(jacobian.T @ jacobian)
    is_fixed = precisions > _FIXED_PRECISION
    fixed, free = directions[:, is_fixed], directions[:, ~is_fixed]
    onto_free, gain = free @ free.T, jacobian @ fixed / (precisions[is_fixed] + 1) @ fixed.T
    at_mode = misfits(mode[None])
    return lambda points: points - (misfits(mode + (points - mode) @ onto_free) - at_mode) @ gain


@dataclass(eq=False)
class _Moves:
    """Two proposals, each with the log of its Hastings ratio. `chances` are those of each input to move alone."""

    normal: Laplace
    chances: np.ndarray
    random: np.random.Generator

    def __post_init__(self) -> None:
        self._whitening = np.linalg.inv(self.normal.root).T
        covariance = self.normal.root @ self.normal.root.T
        spreads = np.sqrt(covariance.diagonal())
        self._directions = np.vstack([np.diag(spreads), covariance / spreads[:, None]])
        self._thresholds = np.tile(self.chances / 2, 2).cumsum()[:-1]

    @classmethod
    def fitted(cls, path: np.ndarray, random: np.random.Generator) -> Self:
        """To the chains so far. The inputs on which they disagree most are moved most often."""
        points = path.reshape(-1, path.shape[-1])
        covariance = np.atleast_2d(np.cov(points.T)) + 1e-6 * np.eye(points.shape[1])
        weights = _shares_between_chains(path) ** 4
        return cls(Laplace(points.mean(axis=0), np.linalg.cholesky(covariance)), weights / weights.sum(), random)

    def of_all_inputs(self, points: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A Crank-Nicolson step that leaves unchanged a Student's t distribution of the normal's centre and shape."""
        whitened, sizes = (points - self.normal.mode) @ self._whitening, np.minimum(sizes, 1)
        freedom, before = _T_FREEDOM + points.shape[1], _T_FREEDOM + np.square(whitened).sum(axis=1)
        spreads = np.sqrt(before / self.random.chisquare(freedom, len(points)))[:, None]
        proposed = np.sqrt(1 - sizes**2) * whitened + sizes * spreads * self.random.standard_normal(points.shape)
        after = _T_FREEDOM + np.square(proposed).sum(axis=1)
        return self.normal.at(proposed), freedom / 2 * np.log(after / before)

    def of_one_input(self, points: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A random walk in one input: alone, or with the others following it as they do on average."""
        directions = self._directions[np.searchsorted(self._thresholds, self.random.random(len(points)))]
        return points + sizes * self.random.standard_normal(sizes.shape) * directions, np.zeros(len(points))


def _shares_between_chains(path: np.ndarray) -> np.ndarray:
    """Of each input's variance, with each chain's halves taken as two chains, as R-hat takes them."""
    means = np.vstack([half.mean(axis=0) for half in np.array_split(path, 2)])
    return np.asarray(means.var(axis=0) / path.var(axis=(0, 1)))
