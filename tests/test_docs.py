"""The manual's examples run, its links resolve and its generated pages are current."""

import json
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from heatbench.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
HOW_TO_PAGES = [page for page in ROOT.glob("docs/*.md") if EXAMPLE.search(page.read_text(encoding="utf-8"))]
# The browser tests rely on these examples for the kinds of page that are costly to make.
WRITE_A_PAGE = {"tutorial", "calibration", "traces-and-stress", "control"}


def run_shell_example(code):
    """heatbench's commands run in this process, which spares each its imports. The other lines go to bash."""
    for part in re.split(r"^(heatbench .*)", code.replace("\\\n", ""), flags=re.MULTILINE):
        if part.startswith("heatbench "):
            done = CliRunner().invoke(app, shlex.split(part, comments=True)[1:], catch_exceptions=False)
            assert done.exit_code == 0, done.output
        elif part.strip():
            subprocess.run(["bash", "-e", "-c", part], check=True)


@pytest.mark.parametrize("page", sorted(HOW_TO_PAGES), ids=lambda page: page.stem)
def test_examples_run_in_order_in_an_empty_folder_and_their_pages_work(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # the other cores run other tests, so workers would only add imports
    namespace = {"__name__": "__main__"}
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, f"an example in {page.name}", "exec"), namespace)
        else:
            run_shell_example(code)

    written = sorted(tmp_path.rglob("*.html"))
    assert written or page.stem not in WRITE_A_PAGE
    for path in written:
        request.getfixturevalue("check_page")(path, f"{page.stem}-{path.parent.name}-{path.stem}")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_references_are_current():
    pages = runpy.run_path(str(ROOT / "scripts" / "release" / "write_reference.py"))["reference_pages"]()
    assert len(pages) == 3
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/release/write_reference.py"


def test_the_notebook_was_run_and_its_page_is_current():
    cells = json.loads((ROOT / "docs" / "notebooks.ipynb").read_text(encoding="utf-8"))["cells"]
    page = (ROOT / "docs" / "notebooks.md").read_text(encoding="utf-8")
    assert all(cell["outputs"] for cell in cells if cell["cell_type"] == "code")
    assert all("".join(cell["source"]) in page for cell in cells), "run scripts/release/run_notebook.py"


def test_every_command_has_inputs_to_be_timed_on():
    from scripts.timing.time_commands import Inputs, command_names

    assert [name for name in command_names() if not hasattr(Inputs, name.replace(" ", "_"))] == []
