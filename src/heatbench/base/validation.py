"""Turning pydantic's findings into one line that names the place, the cause and the remedy."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from heatbench.base.errors import InputError, suggest
from heatbench.base.files import read_text

Model = TypeVar("Model", bound=BaseModel)

# In TOML's words, where pydantic's are Python's.
_FORMS = {
    **dict.fromkeys(("dict_type", "model_type"), "a table. Write its keys under a [heading], or as { key = value }."),
    **dict.fromkeys(("list_type", "tuple_type"), "a list. Write it in square brackets."),
    "string_type": "text. Write it in quotes.",
}


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line_number = re.search(r"at line (\d+)", str(error))
        line = ": " + _visible(text.split("\n")[int(line_number[1]) - 1]) if line_number else ""
        raise InputError(
            f"{path}: {error}{line}. Write TOML: name = value, text in straight quotes, decimal points, "
            "lists as [1, 2] and paths with forward slashes."
        ) from None


def _visible(line: str) -> str:
    """With the characters that cannot be seen named, since text copied from a page often fails by one of them."""
    shown = line.expandtabs(1).strip(" ")[:80]
    return "".join(sign if sign.isprintable() else f"<{unicodedata.name(sign, 'control').lower()}>" for sign in shown)


def validated(model: type[Model], values: Mapping[str, Any], place: str = "") -> Model:
    """`values` as a `model`, or an InputError whose message starts with `place`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key is also reported as a missing one; the misspelling is the cause.
        finding = min(error.errors(), key=lambda finding: finding["type"] != "extra_forbidden")
        location = ".".join(str(part) for part in finding["loc"])
        cause = _explain(model, finding)
        where = f"{place}{location}".rstrip(".: ")
        raise InputError(f"{where}: {cause}" if where else cause) from None


def _explain(model: type[BaseModel], finding: Mapping[str, Any]) -> str:
    kind, value, location = finding["type"], finding["input"], finding["loc"]
    if kind == "value_error":
        return str(finding["ctx"]["error"])
    if kind == "missing":
        return "missing. Add it."
    fields = _fields_around(model, location)
    if kind == "extra_forbidden":
        return f"unknown key. {suggest(location[-1], fields)}"
    if kind == "literal_error":
        return f"{value!r} is not known. Use {finding['ctx']['expected']}."
    if kind in ("greater_than_equal", "less_than_equal") and location[-1] in fields:
        limits = {n: getattr(m, n) for m in fields[location[-1]].metadata for n in ("ge", "le") if hasattr(m, n)}
        if len(limits) == 2:
            return _out_of_range(float(value), limits["ge"], limits["le"])
    if kind in ("too_short", "too_long"):
        needed = finding["ctx"].get("min_length") or finding["ctx"]["max_length"]
        return f"the list has {len(value)} values. Give {needed}."
    if kind in _FORMS:
        return f"{str(value)[:60]!r} is not {_FORMS[kind]}"
    wanted = finding["msg"].split(", unable")[0].removeprefix("Input ")
    return f"{str(value)[:60]!r} is not accepted: it {wanted[0].lower()}{wanted[1:]}. Correct it."


def _out_of_range(value: float, low: float, high: float) -> str:
    cause = f"{value:.10g} is not between {low:.10g} and {high:.10g}."
    if high <= 1 < value and low <= value / 100 <= high:
        return f"{cause} For {value:g} %, write {value / 100:g}."
    return f"{cause} Use a value in that range."


def _fields_around(model: type[BaseModel], location: Iterable[str | int]) -> dict[str, Any]:
    """The fields of the innermost record on the way to `location`."""
    for part in list(location)[:-1]:
        if field := model.model_fields.get(str(part)):
            model = _record_in(field.annotation) or model
    return dict(model.model_fields)


def _record_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_record_in, get_args(annotation))), None)
