"""Keywords of the public functions: those that several share, and those that take one value or several."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

from heatbench.base.errors import InputError, suggest

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def as_list(given: Any) -> list[Any]:
    """None, one value or several, as a list. Text, a path, a dict and a table are each one value."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set | range) else [given]


def spelled_out(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Show the keys of a final `**keywords: Unpack[SomeDict]` to `help` and completion, and refuse any others.

    A keyword that is None counts as left out.
    """
    signature = inspect.signature(function)
    *own, shared = signature.parameters.values()
    (declared,) = get_args(shared.annotation)
    keys = declared.__annotations__
    added = [inspect.Parameter(key, shared.KEYWORD_ONLY, default=None, annotation=kind) for key, kind in keys.items()]
    whole = signature.replace(parameters=[*own, *added])

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Result:
        for name in keywords:
            if name not in whole.parameters:
                raise InputError(f"{name}: unknown option. {suggest(name, whole.parameters)}")
        given = {name: value for name, value in keywords.items() if name not in keys or value is not None}
        return function(*arguments, **given)

    checked.__signature__ = whole  # type: ignore[attr-defined]
    return checked
