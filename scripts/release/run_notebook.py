"""Run docs/notebooks.ipynb, keep its outputs in it, and write it as the site's page, docs/notebooks.md.

It needs `pip install nbconvert ipykernel`.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbconvert import MarkdownExporter

DOCS = Path(__file__).parents[2] / "docs"
NOTEBOOK = DOCS / "notebooks.ipynb"
NOTE = "<!-- Written from notebooks.ipynb by scripts/release/run_notebook.py. -->"


def execute() -> nbformat.NotebookNode:
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    with TemporaryDirectory() as empty:
        NotebookClient(notebook, record_timing=False).execute(cwd=empty)
    nbformat.write(notebook, NOTEBOOK)
    return notebook


def write_page(notebook: nbformat.NotebookNode) -> None:
    text, resources = MarkdownExporter().from_notebook_node(
        notebook, {"output_files_dir": "images", "unique_key": "notebook"}
    )
    for old in DOCS.glob("images/notebook_*"):
        old.unlink()
    for name, content in resources["outputs"].items():
        (DOCS / name).write_bytes(content)
    # The site styles only bare tables, and GitHub would show a style sheet as text.
    text = re.sub(r"<style.*?</style>", "", text, flags=re.DOTALL)
    text = re.sub(r"<table.*?</table>", lambda table: _bare(table[0]), text, flags=re.DOTALL)
    text = text.replace("![png]", "![The figure that the code above draws]")
    text = re.sub(r"\n(\s*\n)+", "\n\n", text)
    NOTEBOOK.with_suffix(".md").write_text(f"{text.strip()}\n\n{NOTE}\n", encoding="utf-8")


def _bare(table: str) -> str:
    return re.sub(r' (border|class|style)="[^"]*"|\n *', "", table)


if __name__ == "__main__":
    write_page(execute())
