from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from heatbench import InputError
from heatbench.tables.account import TableAccount
from heatbench.tables.reader import read_table
from heatbench.tables.times.series import read_times


def times_of(source):
    table = read_table(source, as_text=True)
    account = TableAccount(list(table))
    times = read_times(table, account, day_first=None, timezone=None)
    return times.strftime("%Y-%m-%d %H:%M%z").tolist(), list(account.used)


@pytest.mark.parametrize(
    ("morning", "afternoon"),
    [
        ("31/01/2024 2:30 a. m.", "31/01/2024 2:30 p. m."),
        ("31/01/2024 2:30 a.\u00a0m.", "31/01/2024 2:30 p.\u00a0m."),
        ("1/31/2024, 2:30:00\u202fAM", "1/31/2024, 2:30:00\u202fPM"),
        ("2024-01-31 2:30 上午", "2024-01-31 2:30 下午"),
        ("2024/1/31 上午 2:30:00", "2024/1/31 下午 2:30:00"),
        ("2024年1月31日上午2:30", "2024年1月31日下午2:30"),
    ],
)
def test_an_afternoon_is_not_read_as_a_morning(morning, afternoon):
    times, _ = times_of({"time": [morning] * 60 + [afternoon]})
    assert times[-2:] == ["2024-01-31 02:30", "2024-01-31 14:30"]


@pytest.mark.parametrize(
    ("columns", "used"),
    [
        ({"date": "2024-01-31", "interval": ["00:00-01:00", "01:00-02:00", "21:00-22:00"]}, ["date", "interval"]),
        ({"date": "2024-01-31", "hour": [0, 1, 21]}, ["date", "hour"]),
        ({"year": 2024, "month": 1, "day": 31, "hour": [0, 1, 21]}, ["year", "month", "day", "hour"]),
        ({"year": 2024, "month": 1, "day": 31, "hour": [0, 100, 2100]}, ["year", "month", "day", "hour"]),
        ({"year": 2024, "month": 1, "day": 31, "time": ["0:00", "1:00", "21:00"]}, ["year", "month", "day", "time"]),
        ({"year": 2024, "month": 1, "when": [f"2024-01-31 {hour}:00" for hour in (0, 1, 21)]}, ["when"]),
        ({"hour": [720, 721, 741], "time": [f"2024-01-31 {hour}:00" for hour in (0, 1, 21)]}, ["time"]),
    ],
)
def test_times_in_several_columns(columns, used):
    assert times_of(columns) == (["2024-01-31 00:00", "2024-01-31 01:00", "2024-01-31 21:00"], used)


def test_a_month_beside_each_date_is_only_a_label():
    times, used = times_of({"Year": 2024, "Month": 1, "Date": ["2024-01-30", "2024-01-31"]})
    assert (times, used) == (["2024-01-30 00:00", "2024-01-31 00:00"], ["Date"])


def test_offsets_of_two_seasons_are_not_ends_of_intervals():
    times, _ = times_of({"time": ["2024-01-01 00:00-05:00", "2024-07-01 01:00-04:00"]})
    assert times == ["2024-01-01 00:00-0500", "2024-07-01 01:00-0400"]


def test_parts_that_make_no_date_are_refused():
    with pytest.raises(InputError, match=r"row 2: date \(year, month, day\): '2023-2-29' is not a date"):
        times_of({"year": 2023, "month": 2, "day": [28, 29]})


def test_readings_on_the_same_days_of_each_year_have_the_year_last():
    times, _ = times_of({"date": ["31/03/19", "30/09/19", "31/03/20", "30/09/20", "31/03/21"]})
    assert (times[0], times[-1]) == ("2019-03-31 00:00", "2021-03-31 00:00")
    days = pd.date_range("2023-12-01", periods=40)
    assert times_of({"date": days.strftime("%y/%m/%d")})[0] == days.strftime("%Y-%m-%d %H:%M").tolist()


@pytest.mark.parametrize("end_of_day", [timedelta(days=1), datetime(1900, 1, 1)])
def test_24_00_in_a_workbook_is_the_next_midnight(tmp_path, end_of_day):
    book = openpyxl.Workbook()
    for row in [["date", "time"], *([date(2024, 1, 31), clock] for clock in (time(22), time(23), end_of_day))]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert times_of(tmp_path / "t.xlsx")[0][-2:] == ["2024-01-31 23:00", "2024-02-01 00:00"]
