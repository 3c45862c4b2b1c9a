"""The one calendar that every simulated year uses."""

import re
from datetime import date
from itertools import accumulate

# 365 days that start on a Sunday, as in honeybee's schedules. No holidays and no daylight saving.
YEAR = 2017
HOURS_PER_YEAR = 8760
DAYS_PER_MONTH = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
DAYS_BEFORE_MONTH = (0, *accumulate(DAYS_PER_MONTH[:-1]))


def parse_month_day(text: str) -> date:
    """The day of the simulated year that `MM-DD` names."""
    try:
        month, day = re.fullmatch(r"\s*(\d\d?)-(\d\d?)\s*", text).groups()  # type: ignore[union-attr]
        return date(YEAR, int(month), int(day))
    except (AttributeError, ValueError):
        raise ValueError(f'{text!r} is not a day of a 365-day year. Write the month, then the day: "10-15".') from None
