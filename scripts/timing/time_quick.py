"""Time and memory of `heatbench simulate` at quick fidelity, through the command line.

    python scripts/timing/time_quick.py 2000 20000 [--hourly] [--shapes] [--storeys 1] [--jobs 2] [--standard 20]

With --standard, that many of the same buildings also run in EnergyPlus, for the ratio.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.common.command_cost import command_cost

STUDY = """
[climates]
Chicago = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
Denver = "USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3"

[factors]
function = ["office", "residential", "commercial"]
floor_area_m2 = { min = 100, max = 100000, scale = "log" }
wwr = { min = 0.1, max = 0.7 }
orientation_deg = { min = 0, max = 360 }
wall_u_w_m2k = { min = 0.2, max = 1.5 }
window_u_w_m2k = { min = 1, max = 5 }
infiltration_l_s_m2 = { min = 0.05, max = 1 }
heating_setpoint_c = { min = 18, max = 22 }
"""
SHAPES = 'shape = ["rectangle", "L", "U", "courtyard"]\noverhang_m = [0, 1]\n'


def measure(runs: int, fidelity: str, options: argparse.Namespace) -> float:
    """Print a row of the table, and return the wall time for one building [s]."""
    with TemporaryDirectory() as scratch:
        study, out = Path(scratch, "study.toml"), Path(scratch, "out")
        storeys = f"storeys = {options.storeys}\n" if options.storeys else ""
        study.write_text(
            f'{STUDY}{storeys}{SHAPES if options.shapes else ""}[design]\nmethod = "sobol"\nruns = {runs}\n'
            f'[simulation]\nfidelity = "{fidelity}"\nhourly = {str(options.hourly).lower()}\n'
        )
        wall_s, peak_mb = command_cost("simulate", study, "-o", out, "--jobs", options.jobs)
        disk_mb = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
    print(f"| {fidelity} | {runs:,} | {wall_s:.1f} | {peak_mb:,.0f} | {disk_mb:,.0f} |", flush=True)
    return wall_s / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--hourly", action="store_true")
    parser.add_argument("--shapes", action="store_true")
    parser.add_argument("--storeys", type=int, help="by default they follow from the area")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--standard", type=int, default=0)
    options = parser.parse_args()
    print("| Fidelity | Buildings | Wall [s] | Peak memory [MB] | Folder [MB] |\n" + "| --- " * 5 + "|")
    quick_s = [measure(runs, "quick", options) for runs in options.sizes]
    if options.standard:
        standard_s = measure(options.standard, "standard", options)
        print(f"\nA building, at the last size: {standard_s / quick_s[-1]:,.0f} times as fast as standard")


if __name__ == "__main__":
    main()
