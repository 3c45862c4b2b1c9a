"""What one run of a heatbench command costs."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from heatbench import HeatbenchError

SAMPLE_EVERY_S = 0.1


class Cost(NamedTuple):
    wall_s: float
    peak_mb: float  # resident, of the command and its workers together


def command_cost(*words: object, **environment: str) -> Cost:
    done, samples_mb = threading.Event(), [0.0]

    def watch(main: psutil.Process) -> None:
        while not done.wait(SAMPLE_EVERY_S):
            with suppress(psutil.Error):
                samples_mb.append(sum(p.memory_info().rss for p in (main, *main.children(recursive=True))) / 1e6)

    started_s = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "heatbench", *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
    ) as run:
        threading.Thread(target=watch, args=[psutil.Process(run.pid)], daemon=True).start()
        errors = run.communicate()[1].decode()
    wall_s = time.perf_counter() - started_s
    done.set()
    if run.returncode:
        raise HeatbenchError(errors)
    return Cost(wall_s, max(samples_mb))
