"""The command line with two more tasks for `contest`, since its own are too long to time beside other commands."""

from dataclasses import replace

from heatbench.cli.app import main
from heatbench.study.contest import TASKS, ContestTask


def add_short_task(runs: int) -> ContestTask:
    """`few-runs`, cut to this many buildings of one storey in one climate."""
    whole = TASKS["few-runs"]
    climates = dict([next(iter(whole.training.climates.items()))])
    training = replace(whole.training, climates=climates, factors=whole.training.factors | {"storeys": 1}, runs=runs)
    TASKS[f"{runs}-runs"] = task = replace(whole, name=f"{runs}-runs", training=training)
    return task


SHORT_TASKS = [add_short_task(2), add_short_task(6)]

if __name__ == "__main__":
    main()
