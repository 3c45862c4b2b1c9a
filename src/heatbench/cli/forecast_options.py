"""Arguments and options that several `forecast` commands share."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[Path, typer.Argument(help="Sensor readings: a file, or a folder with a file for each room.")]
Folder = Annotated[Path | None, typer.Option("-o", "--out", help="A folder for the tables and the page.")]
Holidays = Annotated[
    str | None,
    typer.Option("--holidays", "--country", metavar="CODE", help="Whose public holidays count, such as IT or DE-BY."),
]
Now = Annotated[
    str | None, typer.Option(metavar="TIME", help="The present: 2024-03-01 17:00, or now. Default: the last reading.")
]
Remember = Annotated[
    bool,
    typer.Option(
        "--remember", help="Add the readings to the saved model's memory, so the next call needs only newer ones."
    ),
]
SavedModel = Annotated[
    Path | None, typer.Option(metavar="DIR", help="What `forecast fit` saved. By default, fit to FILE first.")
]
