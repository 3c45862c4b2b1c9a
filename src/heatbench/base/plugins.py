"""A user's own models: finding them, naming them, and reporting their errors as theirs."""

import copy
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from heatbench.base.errors import HeatbenchError, InputError

# Each is a built-in name, `module:name`, a class or an object. In a dict, the keys name them.
ModelSources = Sequence[object] | Mapping[str, object]

_LONGEST_CAUSE = 300


def import_reference(reference: str, kind: str, example: str) -> Any:
    """What `module:name` names. The module may lie in the current folder."""
    module_name, _, name = reference.partition(":")
    sys.path.insert(0, folder := str(Path.cwd()))
    try:
        with blamed_on(f"{kind} {reference!r}", f"Write module:name, such as {example}."):
            return getattr(import_module(module_name.removesuffix(".py")), name)
    finally:
        sys.path.remove(folder)  # by value, since the module may have put its own folders first


def name_of(source: object) -> str:
    if isinstance(source, str):
        return source
    return str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))


def named(sources: object) -> dict[str, Any]:
    """`ModelSources`, or one alone, by their names. A second Ridge is "Ridge (2)"; a name given twice counts once."""
    if isinstance(sources, Mapping):
        return dict(sources)
    found: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        name = name_of(source)
        seen[name] += 1
        found[name if seen[name] == 1 or isinstance(source, str) else f"{name} ({seen[name]})"] = source
    return found


def fresh_model(source: Any) -> Any:
    """A copy of a model, or what a class or a function makes, so that no fit changes the user's own object."""
    makes_one = isinstance(source, type) or (callable(source) and not hasattr(source, "predict"))
    return source() if makes_one else copy.deepcopy(source)


@contextmanager
def blamed_on(place: str, remedy: str, kind: type[HeatbenchError] = InputError) -> Iterator[None]:
    """Report any error in the user's code as one line."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:_LONGEST_CAUSE]
        raise kind(f"{place}: {type(error).__name__}: {cause}. {remedy}") from error
