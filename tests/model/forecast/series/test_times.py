import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heatbench import InputError
from heatbench.model.forecast.series import SeriesOptions, read_room

TIMES = pd.date_range("2024-01-12 22:00", periods=30, freq="h", unit="us")
UNIX_S = TIMES.as_unit("s").asi8


def read(times, **options):
    table = pd.DataFrame(times if isinstance(times, dict) else {"when": times})
    return read_room(table.assign(temp=20 + np.arange(len(table)) / 100), SeriesOptions(**options))


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S.000",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%y, %H:%M",
        "%y-%m-%d %H:%M",
        "%d-%b-%y %I:%M:%S %p EST",
        "%B %d, %Y %H:%M",
        "%a %b %d %H:%M:%S %Y",
        "%Y年%m月%d日 %H:%M",
        "%Y%m%d%H%M",
        "%Y%m%d%H",
        "%Y%m%dT%H%M%S",
    ],
)
def test_spellings_of_a_time(spelling):
    assert read([time.strftime(spelling) for time in TIMES]).readings.index.equals(TIMES)


@pytest.mark.parametrize("factor", [1, 1000, 10**9])
def test_unix_times_are_utc(factor):
    assert read(UNIX_S * factor).readings.index.equals(TIMES.tz_localize("UTC"))


def test_spreadsheet_day_numbers():
    assert read(np.round(UNIX_S / 86400 + 25569, 6)).readings.index.equals(TIMES)


@pytest.mark.parametrize("time", [None, "Day", "Hour", "Day,Hour", ["Day", "Hour"]])
def test_separate_date_and_clock_columns(time):
    columns = {"Day": TIMES.strftime("%d/%m/%Y"), "Hour": TIMES.strftime("%H:%M")}
    assert read(columns, time=time).readings.index.equals(TIMES)


def test_24_00_ends_the_day():
    assert read(["2024-01-31 23:00", "2024-01-31 24:00"]).readings.index[-1] == pd.Timestamp("2024-02-01")


def test_day_or_month_first_is_asked_not_guessed():
    stamps = ["01/02/2024 10:00", "01/02/2024 11:00"]
    with pytest.raises(InputError, match=r"row 1: when: '01/02/2024 10:00' .* day_first=True"):
        read(stamps)
    assert [read(stamps, day_first=first).readings.index[0].month for first in (True, False)] == [2, 1]


def test_the_wrong_order_of_day_and_month_is_refused():
    with pytest.raises(InputError, match="'13/01/2024 00:00' is not a time"):
        read(TIMES.strftime("%d/%m/%Y %H:%M"), day_first=False)


@given(
    st.sampled_from(["Europe/Rome", "America/Chicago", "Australia/Adelaide", "Asia/Kolkata"]),
    st.sampled_from(["2023-03-10", "2023-10-25", "2023-03-24"]),
    st.sampled_from(["offsets", "wall clock", "newest first"]),
)
def test_clock_changes_lose_and_move_no_reading(zone, start, form):
    times = pd.date_range(start, periods=600, freq="30min", tz=zone, unit="us")
    stamps = times.strftime("%Y-%m-%d %H:%M%z" if form == "offsets" else "%Y-%m-%d %H:%M")
    room = read(stamps[::-1] if form == "newest first" else stamps, timezone=None if form == "offsets" else zone)
    assert [time.isoformat() for time in room.readings.index] == [time.isoformat() for time in times]
    assert np.allclose(room.readings["room_c"].diff().dropna(), -0.01 if form == "newest first" else 0.01)


def test_times_with_and_without_offsets_need_a_zone():
    stamps = ["2024-01-31 10:00+01:00", "2024-01-31 11:00"]
    with pytest.raises(InputError, match=r"row 2.*timezone"):
        read(stamps)
    assert read(stamps, timezone="europe/rome").step == pd.Timedelta("1h")


def test_an_unknown_zone_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'Europe/Rome'"):
        read(TIMES, timezone="Rome")


def test_a_time_from_an_unset_clock_is_dropped_and_reported():
    times = pd.date_range("2024-01-01", periods=200, freq="10min")
    room = read(times.insert(0, pd.Timestamp("1970-01-01")))
    assert len(room.readings) == 200
    assert "Dropped 1 of them timed over a year" in room.account[1]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Date": TIMES.strftime("%Y-%m-%d"), "Hour": TIMES.hour}, {}),
        ({"Date": TIMES.strftime("%Y-%m-%d"), "Hour": TIMES.hour}, {"time": ["Date", "Hour"]}),
        ({"Year": TIMES.year, "Month": TIMES.month, "Day": TIMES.day, "Hour": TIMES.hour}, {}),
        ({"hour": (TIMES.hour + 3) % 24, "when": TIMES.strftime("%Y-%m-%d %H:%M")}, {}),
        ({"time": UNIX_S, "hour": TIMES.hour}, {}),
    ],
)
def test_an_hour_given_as_a_number_counts_where_no_column_has_the_whole_time(columns, options):
    assert read(columns, **options).readings.index.tz_localize(None).equals(TIMES)
