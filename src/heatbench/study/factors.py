"""One entry of `[factors]`: a fixed value, a list of levels or a range."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from heatbench.base.errors import InputError
from heatbench.base.records import Record
from heatbench.base.validation import validated
from heatbench.building.variant import Value

MOST_CASES = 1_000_000
_SIGNIFICANT_DIGITS = 6


class Range(Record):
    min: float
    max: float
    levels: Annotated[int, Field(ge=2, le=MOST_CASES)] | None = None
    scale: Literal["linear", "log"] = "linear"
    whole: bool = Field(default=False, description="round to whole numbers")

    @model_validator(mode="after")
    def _is_a_span(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min = {self.min:g} is not below max = {self.max:g}. Swap them, or give one value.")
        if self.scale == "log" and self.min <= 0:
            raise ValueError(f"min = {self.min:g} is not above 0, as a log scale needs. Raise it.")
        return self

    def at(self, shares: ArrayLike) -> list[Value]:
        """The values that lie these shares of the way from min to max."""
        shares = np.asarray(shares)
        if self.scale == "log":
            values = self.min * (self.max / self.min) ** shares
        else:
            values = self.min + (self.max - self.min) * shares
        # Rounded, so that the same level has the same key on every machine and in every range.
        return [round(value) if self.whole else float(f"{value:.{_SIGNIFICANT_DIGITS}g}") for value in values]


Factor = Range | tuple[Value, ...]


def parse_factor(entry: Any, place: str, *, whole: bool = False) -> Factor:
    if isinstance(entry, dict):
        return validated(Range, {"whole": whole} | entry, f"{place}.")
    levels = tuple(entry) if isinstance(entry, list | tuple) else (entry,)
    if not levels:
        raise InputError(f"{place}: the list is empty. Give a level, or leave the line out.")
    for level in levels:
        if isinstance(level, bool) or not isinstance(level, Value):
            raise InputError(f'{place}: {level} is neither a number nor text. Write a level as 0.25 or "10-15".')
    if len(set(levels)) < len(levels):
        raise InputError(f"{place}: a level is listed twice. List each once, with decimal points: [0.25, 0.4].")
    return levels


def values_at(factor: Factor, shares: ArrayLike) -> list[Value]:
    """Map numbers in [0, 1) onto a factor: continuously for a range, in equal parts for levels."""
    if isinstance(factor, Range):
        return factor.at(shares)
    return [factor[int(share * len(factor))] for share in np.asarray(shares)]


def levels_of(factor: Factor) -> list[Value]:
    """A factor's levels; for a range without any, its ends."""
    if isinstance(factor, Range):
        return list(dict.fromkeys(factor.at(np.linspace(0, 1, factor.levels or 2))))
    return list(factor)
