"""What the hybrid's Gaussian process corrects: the physics model, or else a constant."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from heatbench.building.catalog import Catalog
from heatbench.model.surrogate.data.cases import Cases
from heatbench.model.surrogate.data.encoding import Term, all_terms, encode
from heatbench.model.surrogate.data.targets import MAIN_OUTPUTS, OUTPUTS
from heatbench.model.surrogate.models.features import FIRST_RELEASE_FEATURES, building_features

if TYPE_CHECKING:
    from heatbench.model.surrogate.physics import Forcing

# The size of a usual correction to the physics model, in root kWh/m2 or root W/m2: 2.5 % at 64.
_USUAL_CORRECTION = 0.1
# The root of a load above which corrections are a fixed share of it.
_PROPORTIONAL_ROOT = 10.0
# 100 kWh/m2 or W/m2, which scales the trend to about 1.
_USUAL_ROOT = 10
# Beyond this the units already grow with the root. If the trend did too, extreme corrections would run away.
_HIGHEST_TREND_ROOT = 2 * _PROPORTIONAL_ROOT
# Corrections grow with the envelope's share of a building, and the kernel's rough part grows faster.
_USUAL_SHAPE_FACTOR_M2_M3 = 0.3
_SHAPE_FACTOR_LIMITS_M2_M3 = (0.1, 0.8)
# The rough part's correlation falls to 1/e at about twice the floor area.
_ROUGH_LOG_AREA = 0.6
# Another storey count is another geometry, with a rough part of its own. This is more than any two areas lie apart.
_SIZES_PER_STOREY = 30.0


@dataclass(frozen=True)
class Baseline:
    """The roots that the process corrects, a column for each output, and the features and trend that it sees."""

    roots: np.ndarray
    # The usual correction to each root. The process works in these units.
    units: np.ndarray
    features: np.ndarray
    trend: np.ndarray
    sizes: np.ndarray
    rough_amplitude: np.ndarray


@dataclass(frozen=True)
class PhysicsBase:
    """The defaults of the last three fields are for models saved by 0.1.0, which lack them."""

    coefficients: dict[str, float]
    functions: list[str]
    sizes_per_storey: float
    air_through_plant: bool = True
    feature_names: list[str] = field(default_factory=lambda: list(FIRST_RELEASE_FEATURES))
    corrections_grow: bool = False

    @classmethod
    def of(cls, cases: Cases) -> Self:
        functions, first = sorted(cases.table["function"].unique()), cases.take(slice(1))
        names = list(building_features(first, physics_outputs(first)))
        return cls({}, functions, _SIZES_PER_STOREY, False, names, True)

    def baseline(self, cases: Cases, outputs: Sequence[str]) -> Baseline:
        loads = physics_outputs(cases, self.coefficients, self.air_through_plant)
        roots = np.sqrt(loads[list(outputs)].to_numpy())
        is_in_trend = [place == 0 or name in MAIN_OUTPUTS for place, name in enumerate(outputs)]
        trend_roots = roots[:, is_in_trend].clip(max=_HIGHEST_TREND_ROOT if self.corrections_grow else None)
        trend = np.column_stack([np.full(len(cases), 0.5), trend_roots / _USUAL_ROOT])
        units = usual_corrections(cases.table, roots if self.corrections_grow else 0 * roots)
        by_name = building_features(cases, loads)
        is_function = [(cases.table["function"] == function).to_numpy() for function in self.functions]
        features = np.column_stack([*(by_name[name] for name in self.feature_names), *is_function])
        sizes = _sizes(cases) + self.sizes_per_storey * cases.table["storeys"].to_numpy()
        return Baseline(roots, units, features, trend, sizes, _exposures(cases.table) ** 1.5)


@dataclass(frozen=True)
class ConstantBase:
    """For one output. Stored models know its mean root as `root_heating`."""

    terms: list[Term]
    root_heating: float
    unit: float
    # A user's own result of whole buildings is likely to follow their loads, so those are features too.
    sees_loads: bool = False

    @classmethod
    def of(cls, cases: Cases, roots: np.ndarray) -> Self:
        terms = all_terms(_with_root_loads(cases) if cases.has_physics else cases.inputs)
        return cls(terms, float(roots.mean()), float(roots.std()) or 1.0, cases.has_physics)

    def baseline(self, cases: Cases, outputs: Sequence[str]) -> Baseline:
        features = encode(_with_root_loads(cases) if self.sees_loads else cases.table, self.terms)
        ones = np.ones((len(cases), 1))
        trend = np.column_stack([ones, features / 3])
        return Baseline(self.root_heating * ones, self.unit * ones, features, trend, _sizes(cases), ones[:, 0])


def usual_corrections(buildings: pd.DataFrame, roots: np.ndarray) -> np.ndarray:
    """The scale of errors in these roots, which have a row for each building and a column for each output."""
    return _USUAL_CORRECTION * np.hypot(1, roots / _PROPORTIONAL_ROOT) * _exposures(buildings)[:, None] ** 0.5


def _exposures(buildings: pd.DataFrame) -> np.ndarray:
    return buildings["shape_factor_m2_m3"].to_numpy().clip(*_SHAPE_FACTOR_LIMITS_M2_M3) / _USUAL_SHAPE_FACTOR_M2_M3


def with_physics_outputs(cases: Cases) -> Cases:
    """The cases with the physics model's answers kept, for when many models are fitted to them."""
    return replace(cases, physics_outputs=physics_outputs(cases).to_numpy()) if cases.has_physics else cases


def physics_outputs(
    cases: Cases, coefficients: dict[str, float] | None = None, air_through_plant: bool = False
) -> pd.DataFrame:
    """The physics model's value of each of OUTPUTS."""
    from heatbench.model.surrogate.physics import Physics

    if cases.physics_outputs is not None and not coefficients and not air_through_plant:
        return pd.DataFrame(cases.physics_outputs, columns=OUTPUTS)
    loads = Physics(coefficients or {}, air_through_plant).loads(*physics_inputs(cases), by="month")
    months = [np.asarray(each, float) for each in (loads.heating_kwh_m2, loads.cooling_kwh_m2)]
    years = [each.sum(axis=1) for each in months]
    return pd.DataFrame(
        np.column_stack([*years, loads.peak_heating_w_m2, loads.peak_cooling_w_m2, *months]), columns=OUTPUTS
    )


def physics_inputs(cases: Cases) -> tuple[pd.DataFrame, list["Forcing"], Catalog]:
    assert cases.catalog is not None
    return cases.table, [cases.climates[name].forcing for name in cases.table["climate"].tolist()], cases.catalog


def _with_root_loads(cases: Cases) -> pd.DataFrame:
    roots = np.sqrt(1 + physics_outputs(cases)[list(MAIN_OUTPUTS)]).add_prefix("root_physics_")
    return cases.inputs.assign(**roots.set_axis(cases.table.index))


def _sizes(cases: Cases) -> np.ndarray:
    area_m2 = cases.table["floor_area_m2"].to_numpy() if "floor_area_m2" in cases.table else np.ones(len(cases))
    return np.log(area_m2.clip(min=1)) / _ROUGH_LOG_AREA
