import numpy as np
import pytest
from scipy import sparse

from heatbench import InputError
from heatbench.model.calibration.inference.discrepancy import Discrepancy, outlier_variances
from heatbench.model.calibration.inference.sampler import laplace, sample
from heatbench.model.calibration.measures import read_measures
from heatbench.model.calibration.priors import prior_of


def test_the_sampler_finds_a_curved_posterior_that_a_grid_gives():
    def misfits(points):
        return (np.exp(0.5 * points).sum(axis=1, keepdims=True) - 3) / 0.05

    draws = sample(misfits, laplace(misfits, np.zeros((1, 2))), 300, 1000, np.random.default_rng(0)).reshape(-1, 2)
    grid = np.stack(np.meshgrid(*[np.linspace(-5, 5, 400)] * 2), axis=-1).reshape(-1, 2)
    weights = np.exp(-((grid**2).sum(axis=1) + misfits(grid)[:, 0] ** 2) / 2)
    mean = np.average(grid[:, 0], weights=weights)
    assert draws[:, 0].mean() == pytest.approx(mean, abs=0.08)
    assert draws[:, 0].var() == pytest.approx(np.average((grid[:, 0] - mean) ** 2, weights=weights), rel=0.15)


def test_the_size_of_daily_noise_is_found_and_a_spike_is_set_aside():
    residuals, each_day = np.random.default_rng(0).normal(0, 0.3, 200), sparse.eye_array(200, format="csr")
    fitted = Discrepancy.usual(typical_weather=False).fitted(np.arange(200), each_day, residuals, np.zeros((200, 200)))
    assert fitted.sizes["daily"] == pytest.approx(0.3, rel=0.15)
    residuals[50] = 5
    assert np.argmax(outlier_variances(residuals, fitted.of_readings(np.arange(200), each_day))) == 50


def test_a_stated_value_narrows_its_prior_and_a_range_sets_it():
    def interval(**stated):
        prior = prior_of(stated, "gas", "us-5")
        normals = np.random.default_rng(0).standard_normal((20_000, len(prior.unknowns)))
        return np.quantile(prior.inputs(normals)["wall_u_w_m2k"], [0.05, 0.95])

    assert interval(wall_u_w_m2k="0.4..0.9") == pytest.approx([0.4, 0.9], rel=0.02)
    assert interval(wall_u_w_m2k=0.5) == pytest.approx([0.5 / 1.3, 0.65], rel=0.02)
    assert "wall_u_w_m2k" not in prior_of({"wall_u_w_m2k": (0.5, 0.5)}, "gas", "us-5").names


def test_a_setback_that_would_do_nothing_is_refused():
    with pytest.raises(InputError, match="would do nothing"):
        prior_of({"function": "residential", "heating_setback_c": 15}, "gas", "us-5")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"walls": {"wall_u": 0.3}}, "walls.wall_u: not an input"),
        ({"walls": {"wall_u_w_m2k": 30}}, "not between"),
        ({"walls": {"wall_u_w_m2k": {"times": 2}}}, "unknown key"),
        ({"grow": {"floor_area_m2": 900}}, "cannot change it"),
        ({"walls": {"cost": 5}}, "changes nothing"),
        ({"packages": {"both": ["wals"]}, "walls": {"wall_u_w_m2k": 0.3}}, "Did you mean 'walls'"),
    ],
)
def test_a_wrong_measure_is_named(tables, message):
    with pytest.raises(InputError, match=message):
        read_measures(tables)
