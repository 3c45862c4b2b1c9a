"""`--strict-skips`: a skip fails, unless it is for public data that we may not ship, or for PyTorch."""

from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"
NOT_SHARED = "is not in a folder named shared beside the checkout"
NO_CHRONOS = "the extra chronos is not installed"  # it would bring PyTorch, and download a model


def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true", help=__doc__)


@pytest.fixture(scope="session")
def shared():
    """Find a public data file that we may not ship, or skip the test."""

    def find(relative_path):
        path = SHARED / relative_path
        if not path.exists():
            pytest.skip(f"{relative_path} {NOT_SHARED}")
        return path

    return find


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return judged((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return judged((yield), collector.config)


def judged(report, config):
    if config.getoption("strict_skips") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        # Where the folder exists, a file that it lacks is a mistake in the test.
        lacks_public_data = reason.endswith(NOT_SHARED) and not SHARED.exists()
        if not (lacks_public_data or reason.endswith(NO_CHRONOS)):
            report.outcome, report.longrepr = "failed", f"An unexpected skip. {reason}"
    return report
