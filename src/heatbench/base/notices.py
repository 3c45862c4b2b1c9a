"""Telling the user what was done to their file, whichever command or function reads it."""

import logging
from functools import cache


@cache
def say(notice: str) -> None:
    """Once a process, since a study reads its files in several stages. Python's logging prints it on stderr."""
    logging.getLogger("heatbench").warning("%s", notice)
