"""Fingerprints of the code that makes a run. They are part of its key."""

import ast
from functools import cache
from pathlib import Path

from heatbench.base.errors import HeatbenchError
from heatbench.sim.job import digest

_PACKAGE = Path(__file__).parent.parent


@cache
def code_fingerprint(*patterns: str) -> str:
    """Of the package's files that match the patterns. Comments, docstrings and layout do not count."""
    outlines = []
    for pattern in patterns:
        if not (paths := sorted(_PACKAGE.glob(pattern), key=lambda path: path.name)):
            raise FileNotFoundError(_PACKAGE / pattern)
        outlines += [code_outline(path.read_text(encoding="utf-8")) for path in paths]
    return digest(*outlines)


def require_same_code(job_fingerprint: str, own_fingerprint: str) -> None:
    """A worker with other code would store its result under the wrong key."""
    if job_fingerprint != own_fingerprint:
        raise HeatbenchError("A worker has another version of heatbench. Install the same one everywhere.")


def code_outline(source: str) -> str:
    """The syntax tree as text. Unlike `ast.dump` and `ast.unparse`, it is the same in every version of Python."""
    return _outline(ast.parse(source))


def _outline(node: object) -> str:
    if isinstance(node, list):
        return ",".join(_outline(child) for child in node if not _is_docstring(child))
    if isinstance(node, ast.JoinedStr):  # Python 3.12 adds empty text to some f-strings
        return f"f({_outline([part for part in node.values if not _is_empty_text(part)])})"
    if not isinstance(node, ast.AST):
        return "" if node is None else ascii(node)
    # Without the empty fields, since new versions of Python add some.
    fields = ((name, _outline(value)) for name, value in sorted(ast.iter_fields(node)))
    return f"{type(node).__name__}({' '.join(f'{name}=[{text}]' for name, text in fields if text)})"


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_empty_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value == ""
