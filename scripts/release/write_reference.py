"""Writes the reference pages that follow from the code: commands, Python functions and building inputs."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

import heatbench
from heatbench.building.catalog import resolve_building
from heatbench.building.description import FACTOR_NAMES, Building
from heatbench.cli.app import app
from heatbench.model.forecast.series import SeriesOptions

DOCS = Path(__file__).parents[2] / "docs"
NOTE = "<!-- Written by scripts/release/write_reference.py. -->"
READING_KEYWORDS = list(inspect.signature(SeriesOptions).parameters)


def commands(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def option_row(option: Any) -> tuple[str, str]:
    """An option's names, and its meaning with its default."""
    meaning = option.help or ""
    if option.default not in (None, False, "") and not option.is_flag:
        meaning += f" Default: `{option.default}`."
    if option.required:
        meaning += " Required."
    names = sorted(option.opts, key=len, reverse=True) + option.secondary_opts
    return ", ".join(f"`{name}`" for name in names), meaning


def commands_page() -> str:
    lines = ["# Commands", "", NOTE, ""]
    lines += ["The exit status is 0 when done, 1 when the work failed and 2 for bad input."]
    lines += ["An option that several commands share is explained at the first."]
    explained: set[tuple[str, str]] = set()
    for name, command in commands(typer.main.get_command(app), "heatbench"):
        rows, repeated = [], []
        for parameter in command.params:
            if parameter.param_type_name != "option":
                rows.append((f"`{parameter.metavar or parameter.name.upper()}`", parameter.help or ""))
            elif (row := option_row(parameter)) in explained:
                repeated.append(f"`{max(parameter.opts, key=len)}`")
            else:
                rows.append(row)
                explained.add(row)
        lines += ["", f"## {name}", "", " ".join(command.help.split()), "", "| Argument | Meaning |", "| --- | --- |"]
        lines += ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
        lines += ["", f"As above: {', '.join(repeated)}."] if repeated else []
    return "\n".join(lines) + "\n"


def functions(module: Any) -> Iterator[tuple[str, Any]]:
    for name in sorted(module.__all__, key=lambda name: inspect.ismodule(getattr(module, name))):
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from functions(member)
        elif inspect.isfunction(member):
            yield f"{module.__name__}.{name}", member


def call_text(function: Any) -> str:
    """The signature without its types, and with the keywords for reading a log as one."""
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty)).replace("PosixPath", "Path")
    return text.replace(", ".join(f"{name}=None" for name in READING_KEYWORDS), "**reading")


def python_page() -> str:
    lines = ["# Python API", "", NOTE, ""]
    lines += [
        "Each [command](commands.md) has a function; [the notebook](notebooks.md) shows their use. Paths are `str` or",
        "`Path`. Bad input raises `heatbench.InputError`, and any expected failure is a `heatbench.HeatbenchError`.",
        "",
        "`**reading` stands for the keywords that say [how to read a sensor log](sensor-exports.md): "
        f"{', '.join(f'`{name}`' for name in READING_KEYWORDS)}.",
    ]
    for name, function in functions(heatbench):
        lines += ["", f"## {name}", "", f"`{name}{call_text(function)}`", "", inspect.getdoc(function)]
    return "\n".join(lines) + "\n"


def inputs_page() -> str:
    functions = ("office", "residential", "commercial")
    buildings = [resolve_building({"function": function}) for function in functions]
    lines = ["# Building inputs", "", NOTE, ""]
    lines += [
        "Each name is a factor in a [study](study-file.md), a column of the corpus and a column that `predict` reads."
    ]
    lines += [f"Where three defaults are given, they are for {', '.join(functions)}.", ""]
    lines += ["| Input | Meaning | Default | Limits |", "| --- | --- | --- | --- |"]
    for name in FACTOR_NAMES:
        field = Building.model_fields[name]
        values = [getattr(building, name) for building in buildings]
        shown = values[:1] if len(set(values)) == 1 or name == "function" else values
        default = "`wwr`" if None in shown else ", ".join(v if isinstance(v, str) else f"{v:g}" for v in shown)
        limits = [getattr(rule, end) for rule in field.metadata for end in ("ge", "le") if hasattr(rule, end)]
        lines.append(f"| `{name}` | {field.description} | {default} | {' to '.join(map(str, limits))} |")
    return "\n".join(lines) + "\n"


def reference_pages() -> dict[Path, str]:
    return {
        DOCS / "commands.md": commands_page(),
        DOCS / "python-api.md": python_page(),
        DOCS / "building-inputs.md": inputs_page(),
    }


if __name__ == "__main__":
    for path, text in reference_pages().items():
        path.write_text(text, encoding="utf-8")
