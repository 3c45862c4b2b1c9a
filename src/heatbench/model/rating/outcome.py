"""The outcome of a rating: its columns, a building's place among its peers, and a summary in words."""

import numpy as np
import pandas as pd

from heatbench.model.surrogate.heating_model import OUTSIDE

BENCHMARK_COLUMNS = ("benchmark_kwh_m2", "benchmark_low_kwh_m2", "benchmark_high_kwh_m2")
BENCHMARK, LOW, HIGH = BENCHMARK_COLUMNS
PERCENTILE = "percentile"
RATED = "rated_heating_kwh_m2"
SIMULATED_PERCENTILE = "percentile_among_simulated"
PEERS, CAUTION, REASON = "peers", "caution", "not_rated"
MEASURED, SIMULATED = "measured", "simulated"

_SUSPECT_RATIO = 8
# Added to heating before taking ratios, which mean nothing where it is near zero.
_SOFTENING_KWH_M2 = 3.0
_REASONS_SHOWN = 4


def among_peers(peers_kwh_m2: pd.DataFrame, heat_kwh_m2: pd.Series, level: float) -> pd.DataFrame:
    """The median and range of each row's peers, and the share of them [%] that use less heat. Ties count half."""
    peers, heat = peers_kwh_m2.to_numpy(), heat_kwh_m2[peers_kwh_m2.index].to_numpy()[:, None]
    quantiles = np.quantile(peers, [0.5, (1 - level) / 2, (1 + level) / 2], axis=1)
    share = (peers < heat).mean(axis=1) + (peers == heat).mean(axis=1) / 2
    compared = pd.DataFrame(quantiles.T, index=peers_kwh_m2.index, columns=list(BENCHMARK_COLUMNS))
    return compared.assign(**{PERCENTILE: np.where(np.isnan(heat[:, 0]), np.nan, 100 * share)})


def summary(added: pd.DataFrame, simulated_kwh_m2: pd.Series, level: float) -> list[str]:
    rated = added[added[REASON] == ""]
    lines = [f"Rated {len(rated):,} of {len(added):,} rows. A higher percentile means more heating."]
    for peers, rows in rated.groupby(PEERS):
        heat, benchmark, low, high = (rows[column] for column in (RATED, *BENCHMARK_COLUMNS))
        lines.append(
            f"Among {peers} peers, {len(rows):,}: median heating is {heat.median():.0f} kWh/m2 and the median "
            f"benchmark {benchmark.median():.0f}. Of the {100 * level:g} % range, "
            f"{100 * (heat < low).mean():.0f} % lie below and {100 * (heat > high).mean():.0f} % above."
        )
    ratio = ((added[RATED] + _SOFTENING_KWH_M2) / (simulated_kwh_m2 + _SOFTENING_KWH_M2)).median()
    if ratio < 1 / _SUSPECT_RATIO or ratio > _SUSPECT_RATIO:
        lines.append("Measured and simulated heating are far apart. Check the units and the climate.")
    if cautioned := (rated[CAUTION] != "").sum():
        lines.append(f"Rated, but perhaps partly heated by electricity, {cautioned:,}: see {CAUTION}.")
    if outside := (rated.loc[rated[PEERS] == SIMULATED, OUTSIDE] != "").sum():
        lines.append(f"Rated, but outside what the model was trained on, {outside:,}: see {OUTSIDE}.")
    reasons = added.loc[added[REASON] != "", REASON].value_counts()
    lines += [f"Not rated, {count:,}: {reason}" for reason, count in reasons.head(_REASONS_SHOWN).items()]
    if others := reasons.iloc[_REASONS_SHOWN:].sum():
        lines.append(f"Not rated, {others:,} more: see {REASON}.")
    return lines
