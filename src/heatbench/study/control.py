"""The [control] table of a study."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from heatbench.base.durations import format_duration
from heatbench.base.records import Record, between
from heatbench.study.traces import (
    DISTINCT,
    ONE_OR_MORE,
    WINTER,
    Draws,
    Scenario,
    check_own_names,
    known_name,
    length_of_time,
    parse_start,
)

NORMAL_WEEK = "normal"

_SETTINGS_OF_KIND = {
    "timer": ("lead", "early_stop"),
    "adaptive": ("margin",),
    "paper": ("confidence",),
    "direct": ("confidence",),
    "oracle": (),
}
_LONGEST = timedelta(hours=12)


def _or_none(longest: timedelta) -> BeforeValidator:
    """A length of time that may also be nothing, as "0min"."""
    parse: Any = length_of_time(longest).func
    return BeforeValidator(
        lambda given: timedelta(0) if re.fullmatch(r"0+\s*(h|min)?", str(given).strip()) else parse(given)
    )


def _kind(text: str) -> str:
    if ":" in text:
        raise ValueError(f"a study file never runs code. Give it to the command: --controller {text}.")
    return known_name(text, _SETTINGS_OF_KIND)


def _hours(text: str) -> str:
    match = re.fullmatch(r"\s*(\d\d?)(?::([0-5]0))?\s*(?:-|\N{EN DASH}|to)\s*(\d\d?)(?::([0-5]0))?\s*", text)
    first, last = (f"{int(match[at]):02}:{match[at + 1] or '00'}" if match else "" for at in (1, 3))
    if not first < last < "24:00":
        raise ValueError(f'{text!r} is not a part of a day. Write it like "08:00-18:00", in steps of 10 minutes.')
    return f"{first}-{last}"


class ControllerChoice(Record):
    """A built-in controller with its settings. Its kind alone, as text, stands for the defaults."""

    kind: Annotated[str, AfterValidator(_kind)]
    name: str = ""
    lead: Annotated[timedelta, _or_none(_LONGEST)] = timedelta(hours=3)
    early_stop: Annotated[timedelta, _or_none(_LONGEST)] = timedelta(0)
    # The least that was on time on nine mornings in ten in the tuning rooms of scripts/validation/validate_control.py.
    margin: Annotated[timedelta, _or_none(_LONGEST)] = timedelta(minutes=10)
    confidence: Annotated[float, between(0.75, 0.995, "chance that the room is in its band")] | None = None

    @property
    def label(self) -> str:
        """Its name; or its kind, with the settings that were given."""
        given = (getattr(self, name) for name in _SETTINGS_OF_KIND[self.kind] if name in self.model_fields_set)
        shown = (format_duration(value) if isinstance(value, timedelta) else f"{100 * value:g} %" for value in given)
        return self.name.strip() or f"{self.kind} {', '.join(shown)}".strip().replace(" 0 s", " 0 min")

    @model_validator(mode="before")
    @classmethod
    def _text_is_a_kind(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if unused := self.model_fields_set - {"kind", "name", *_SETTINGS_OF_KIND[self.kind]}:
            raise ValueError(f"{self.kind} has no {min(unused)}. Remove it.")
        return self


_USUAL_CONTROLLERS = (
    {"kind": "timer", "lead": "1h"},
    "timer",
    {"kind": "timer", "lead": "6h"},
    *("adaptive", "paper", "direct", "oracle"),
)


class Control(Record):
    controllers: Annotated[list[ControllerChoice], ONE_OR_MORE] = [
        *map(ControllerChoice.model_validate, _USUAL_CONTROLLERS)
    ]
    weeks: Annotated[list[Annotated[str, BeforeValidator(parse_start)]], ONE_OR_MORE, DISTINCT] = [WINTER]
    scenarios: list[Scenario] | None = None  # those of the stress test if None
    seeds: Draws = [0]
    days: Annotated[int, between(1, 180, "days under each controller")] = 7
    history_days: Annotated[int, between(7, 100, "days under a timer, from which the controllers learn")] = 28
    hours: Annotated[str, AfterValidator(_hours)] | None = None  # of use on working days; the program's if None
    tolerance_k: Annotated[float, between(0, 5, "how far from the set point the comfort band ends")] = 1.0
    longest_lead: Annotated[timedelta, length_of_time(_LONGEST)] = timedelta(hours=8)
    earliest_stop: Annotated[timedelta, _or_none(timedelta(hours=6))] = timedelta(hours=2)
    effort: Literal["quick", "standard", "full"] = "quick"

    @field_validator("controllers")
    @classmethod
    def _controllers_have_their_own_names(cls, controllers: list[ControllerChoice]) -> list[ControllerChoice]:
        check_own_names([controller.label for controller in controllers], "controllers")
        return controllers

    @field_validator("scenarios")
    @classmethod
    def _can_be_controlled(cls, scenarios: list[Scenario] | None) -> list[Scenario] | None:
        check_own_names([NORMAL_WEEK, *(scenario.label for scenario in scenarios or ())], "scenarios")
        if any(scenario.kind == "transfer" for scenario in scenarios or ()):
            raise ValueError("a transfer is for stress tests only. Remove it.")
        return scenarios
