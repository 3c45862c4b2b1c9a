"""Time every command and its Python function, on small and large inputs, and print a Markdown table.

    python scripts/timing/time_commands.py FOLDER [COMMAND]...

A command is a name such as `fit`, `forecast` or "forecast predict". FOLDER keeps the inputs and each time as it is
taken, so a second run takes only those that are missing. It needs no network.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import typer.main

import heatbench
from heatbench.cli.app import app
from scripts.common.command_cost import command_cost
from scripts.timing.time_forecasts import readings
from scripts.timing.timing_calls import Call
from scripts.timing.timing_inputs import Inputs

HEADER = (
    "| Command | Input | Command line [s] | Its peak memory [MB] | Function [s] |\n| --- | --- | ---: | ---: | ---: |"
)


def command_names() -> list[str]:
    """All that `heatbench --help` lists."""
    names = []
    for name, command in typer.main.get_command(app).commands.items():
        names += [f"{name} {inner}" for inner in command.commands] if hasattr(command, "commands") else [name]
    return names


def warm_up() -> None:
    """Compile what numba compiles once after an install, and load it into this process."""
    heatbench.predict(climate="Beijing", function="office", floor_area_m2=500, wwr=0.3)
    heatbench.forecast.schedule(readings(8), reach=20, by="09:00")


def timed_cells(command: str, call: Call, folder: Path) -> str:
    command_s, peak_mb = command_cost(*call.words(command, folder / "command"))
    make = call.in_python(command, folder / "function")
    start = time.perf_counter()
    make()
    return f"{command_s:.1f} | {peak_mb:.0f} | {time.perf_counter() - start:.2f}"


def first_prediction_s(inputs: Inputs) -> float:
    folder = inputs.folder / "first-prediction"
    return command_cost(*inputs.predict()[0].words("predict", folder), NUMBA_CACHE_DIR=str(folder)).wall_s


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--again", action="store_true", help="also repeat the times that FOLDER holds")
    parser.add_argument("--small", action="store_true", help="only each command's smallest input")
    parser.add_argument("--minutes", type=float, default=11, help="start no row after this long (default 11)")
    options, names = parser.parse_args(), command_names()
    if unknown := set(options.commands) - {*names, *(name.split()[0] for name in names)}:
        parser.error(f"{', '.join(unknown)}: not a command. Choose among: {', '.join(names)}.")
    options.commands = [name for name in names if {name, name.split()[0]} & set(options.commands or names)]
    return options


def main() -> None:
    options = parse_options()
    deadline_s = time.monotonic() + 60 * options.minutes
    inputs, record = Inputs(options.folder.resolve()), options.folder / "times.json"
    taken = json.loads(record.read_text(encoding="utf-8")) if record.is_file() else {}
    warm_up()
    missing = 0
    print(HEADER)
    for command in options.commands:
        for number, call in enumerate(inputs.calls(command)[: 1 if options.small else None]):
            row = f"`{command}` | {call.label}"
            if options.again:
                taken.pop(row, None)
            if row not in taken and time.monotonic() < deadline_s:
                try:
                    taken[row] = timed_cells(command, call, inputs.row_folder(command, number))
                except heatbench.HeatbenchError as error:
                    print(f"{row}: {error}", file=sys.stderr)
            record.write_text(json.dumps(taken, indent=1), encoding="utf-8")
            missing += row not in taken
            print(f"| {row} | {taken.get(row, 'not timed | |')} |", flush=True)
    if missing:
        sys.exit(f"Rows that failed or ran out of time: {missing}. Run it again for those alone.")
    if "predict" in options.commands:
        print(f"\nThe first `predict` after an install takes {first_prediction_s(inputs):.1f} s.")


if __name__ == "__main__":
    main()
