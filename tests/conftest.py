import gc
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

pytest_plugins = ["pytester", "tests.browser", "tests.skips"]

# As in the command line: sweeping the libraries' many objects is slow, and frees little.
gc.set_threshold(100_000)

SLOW_FIRST = ("tests/sim/runner", "tests/test_docs.py", "tests/pipeline", "tests/weather", "tests/physics")
QUICK_LAST = ("tests/building", "tests/study", "tests/tables", "tests/base")


def pytest_collection_modifyitems(items):
    """Slow files first and quick ones last, so that no worker idles while another ends on a slow one."""
    items.sort(key=lambda item: item.nodeid.startswith(QUICK_LAST) - item.nodeid.startswith(SLOW_FIRST))


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """No test downloads anything or sees the user's weather: the index is a closed loopback port."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEATBENCH_WEATHER_INDEX", "http://127.0.0.1:9/index.geojson")
        patch.setenv("HEATBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("HEATBENCH_WEATHER_DIR", raising=False)
        yield


@pytest.fixture(scope="session")
def engine_data():
    """The engine wheel's folder of US weather files and reference buildings."""
    return Path(find_spec("pyenergyplus").origin).parent / "data"


@pytest.fixture(scope="session")
def chicago_epw(engine_data):
    return engine_data / "weather" / "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3.epw"


@pytest.fixture(scope="session")
def cli():
    """Run the command line as a user would."""

    def run(*arguments, cwd=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "heatbench", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env=os.environ | (env or {}),
            check=False,
        )

    return run
