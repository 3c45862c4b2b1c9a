"""Time `benchmark` on buildings that all differ, and compare its ranges with those of each building's own peers."""

import sys
import time

import numpy as np
import pandas as pd

import heatbench
from heatbench.building.catalog import resolve_building
from heatbench.model.rating import peers
from heatbench.model.rating.outcome import BENCHMARK_COLUMNS

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
ROWS_COMPARED = 12


def main() -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "function": random.choice(["office", "residential", "commercial"], ROWS),
            "floor_area_m2": np.exp(random.uniform(np.log(400), np.log(60_000), ROWS)),
            "wwr": random.uniform(0.1, 0.7, ROWS),
            "storeys": random.integers(1, 21, ROWS),
            "wall_u_w_m2k": random.uniform(0.2, 1.5, ROWS),
            "heating_setpoint_c": random.uniform(18, 22, ROWS),
        }
    )
    with_blanks = table.mask((random.random(table.shape) < 0.3) & (np.arange(table.shape[1]) > 1))
    heating_kwh_m2 = random.lognormal(np.log(80), 0.4, ROWS)
    model = heatbench.load_model()
    options = {"climate": "Beijing", "envelope": "cold-2015", "model": model}
    for name, rows in {"fully described": table, "with blanks": with_blanks}.items():
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        heatbench.benchmark(rows.assign(heating_kwh_m2=heating_kwh_m2), **options)
        print(f"{ROWS:,} rows {name}: {time.perf_counter() - wall_s:.1f} s, {time.process_time() - cpu_s:.1f} s of CPU")

    compared = with_blanks.head(ROWS_COMPARED)
    rated = heatbench.benchmark(compared.assign(heating_kwh_m2=100), peers="simulated", **options)
    draws = peers.normal_draws()
    errors = []
    for label, row in compared.iterrows():
        given = row.dropna().to_dict() | {"envelope": options["envelope"]}
        own = pd.DataFrame([resolve_building(given, model.domain.full_catalog).inputs()])
        is_known = pd.DataFrame([{name: name in given for name in (*peers.VARIED_INPUTS, "envelope")}])
        varied = {name: np.resize(values, peers.PEERS) for name, values in peers.peer_inputs(own, is_known).items()}
        inputs = pd.DataFrame(varied).assign(function=given["function"], climate="Beijing")
        heating = model.predict(inputs)["heating_kwh_m2"]
        exact = np.quantile(heating * np.exp(peers.UNMODELLED_SPREAD * draws["unmodelled"]), [0.5, 0.05, 0.95])
        errors.append(100 * abs(rated.loc[label, list(BENCHMARK_COLUMNS)].astype(float) - exact) / exact[0])
    print(
        "Difference from its own peers [% of their median]",
        pd.DataFrame(errors).agg(["mean", "max"]).round(1),
        sep="\n",
    )


if __name__ == "__main__":
    main()
