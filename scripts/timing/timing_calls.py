"""One call that can be made through the command line or through Python."""

import shutil
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any

import heatbench

FUNCTION_NAMES = {"report": "write_report", "scale": "analyse_scale"}
FINISHED = "finished"


def output(name: str) -> Callable[[Path], Path]:
    """An argument that stands for a new path each time that the call is made."""
    return lambda folder: folder / name


class Call:
    """Arguments and options. One that is a function is given the call's folder, before the clock starts."""

    def __init__(self, label: str, *arguments: Any, **options: Any) -> None:
        self.label, self._arguments, self._options = label, arguments, options

    def within(self, folder: Path) -> tuple[list[Any], dict[str, Any]]:
        """The arguments and options for a call in this folder, which is emptied so that no result is reused."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

        def placed(value: Any) -> Any:
            return value(folder) if callable(value) else value

        return [*map(placed, self._arguments)], {name: placed(value) for name, value in self._options.items()}

    def words(self, command: str, folder: Path) -> list[str]:
        arguments, options = self.within(folder)
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return [*command.split(), *map(str, arguments), *flags]

    def in_python(self, command: str, folder: Path) -> Callable[[], None]:
        """The call, with its function imported and its inputs made."""
        function = attrgetter(FUNCTION_NAMES.get(command, command.replace(" ", ".")))(heatbench)
        arguments, options = self.within(folder)

        def make() -> None:
            function(*arguments, **options)
            (folder / FINISHED).touch()

        return make
