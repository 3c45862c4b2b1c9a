import pytest

from heatbench.sim.fingerprint import code_fingerprint, code_outline
from heatbench.sim.job import digest

CODE = """
class Wall:
    def text(self, layers=(), *, width=8, name=None):
        if not layers:
            return 0
        return f"{name!r:>{width}} {layers[0]:.2f}", "", {**vars(self)}, lambda: "°C"
"""


def test_comments_docstrings_and_layout_do_not_count():
    edited = CODE.replace("Wall:", 'Wall:  # a note\n    """Words."""\n').replace("return 0", "return (\n0)")
    assert code_outline(f'"""More words."""{edited}') == code_outline(CODE)


@pytest.mark.parametrize(
    "edit",
    [
        *(("return 0", f"return {other}") for other in ("", "0.0", "False", "None", '""', "()", "[]")),
        (".2f", ".3f"),
        ("!r", ""),
        ('"", ', ""),
        ("*, ", ""),
        ("        return f", "            return f"),
    ],
)
def test_every_change_of_code_counts(edit):
    assert code_outline(CODE.replace(*edit)) != code_outline(CODE)


def test_every_version_of_python_gives_the_same_keys():
    assert digest(code_outline(CODE))[:16] == "49e5a35a93a96882"


def test_a_renamed_source_cannot_drop_out_of_the_key_unseen():
    with pytest.raises(FileNotFoundError):
        code_fingerprint("sim/job.py", "sim/renamed.py")
