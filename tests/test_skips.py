import shutil
from pathlib import Path

import pytest

TESTS = """
import pytest

def test_needs_public_data(shared):
    shared("weather/absent.epw")

def test_needs_a_package():
    pytest.importorskip("no_such_package")
"""


@pytest.mark.parametrize(
    ("options", "has_shared", "outcomes"),
    [
        ([], False, {"skipped": 3}),
        (["--strict-skips"], False, {"skipped": 1, "failed": 1, "errors": 1}),
        (["--strict-skips"], True, {"failed": 2, "errors": 1}),
    ],
)
def test_only_a_checkout_without_public_data_may_skip(pytester, monkeypatch, options, has_shared, outcomes):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tests := pytester.path / "checkout" / "tests").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("skips.py"), tests / "conftest.py")
    (tests / "test_some.py").write_text(TESTS)
    (tests / "test_none.py").write_text("import pytest\npytest.skip('all of it', allow_module_level=True)")
    if has_shared:
        pytester.mkdir("shared")
    pytester.runpytest_subprocess(tests, "--continue-on-collection-errors", *options).assert_outcomes(**outcomes)
