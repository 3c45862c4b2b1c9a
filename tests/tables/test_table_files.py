import gzip
import struct
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from heatbench import InputError
from heatbench.base.files import refuse_overwrite
from heatbench.model.forecast.series import SeriesOptions, read_room
from heatbench.tables import limits as table_limits
from heatbench.tables import reader as tables
from heatbench.tables.reader import place, read_table
from heatbench.tables.writer import write_csv

TEXT = "name,area\nhall,1200\nshop,80.5\n"
ROWS = [["hall", 1200], ["shop", 80.5]]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_a_packed_table_is_read_and_named_as_the_user_knows_it(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    zipped(tmp_path / "t.csv.zip", {"out/t.csv": TEXT, "__MACOSX/out/._t.csv": "x", "README.txt": "notes"})
    for name in ("t.csv.gz", "t.csv.zip"):
        table = read_table(tmp_path / name)
        assert table.to_numpy().tolist() == ROWS
        assert place(table, 1).endswith(f"{name}, line 3")


def test_a_packed_file_of_two_tables_or_too_many_bytes_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"a\.csv; b\.csv"):
        read_table(zipped(tmp_path / "two.zip", {"a.csv": TEXT, "b.csv": TEXT}))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT.encode())[:20])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_table(tmp_path / "cut.gz")
    monkeypatch.setattr(table_limits, "MOST_BYTES", 1000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(TEXT.encode() * 100))
    for path in (tmp_path / "t.gz", zipped(tmp_path / "t.zip", {"t.csv": TEXT * 100})):
        with pytest.raises(InputError, match="unpacked bytes are over the limit"):
            read_table(path)


def old_excel_file(path, rows):
    """In BIFF2, the simplest form of .xls. A pair is a number and its format: 1 for a date, and 2 for a clock time."""

    def record(code, data):
        return struct.pack("<HH", code, len(data)) + data

    def text(value):
        return bytes([len(value)]) + value.encode()

    def cell(row, column, value):
        value, number_format = value if isinstance(value, tuple) else (value, 0)
        where = struct.pack("<HHxBx", row, column, number_format)
        return record(4, where + text(value)) if isinstance(value, str) else record(3, where + struct.pack("<d", value))

    formats = [record(0x1E, text(spelling)) for spelling in ("General", "d/m/yy h:mm", "h:mm")]
    cells = [cell(r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row)]
    path.write_bytes(b"".join([record(9, struct.pack("<HH", 2, 16)), *formats, *cells, record(10, b"")]))
    return path


def test_an_old_excel_file_is_read(tmp_path):
    assert read_table(old_excel_file(tmp_path / "t.xls", [["name", "area"], *ROWS])).to_numpy().tolist() == ROWS


@pytest.mark.parametrize("in_two_columns", [False, True])
def test_a_sensor_log_in_an_old_excel_file(tmp_path, in_two_columns):
    day, steps = 45322, range(139, 145)  # 31 January 2024, from 23:10 to 24:00
    room_c = [20, 20.5, 21, 21.25, 21, 20.5]
    stamps = [[(day, 1), (step / 144, 2)] if in_two_columns else [(day + step / 144, 1)] for step in steps]
    header = ["Date", "Time", "Room temp"] if in_two_columns else ["Time", "Room temp"]
    rows = [["Logger 7"], header, *([*stamp, value] for stamp, value in zip(stamps, room_c, strict=True))]
    readings = read_room(old_excel_file(tmp_path / "log.xls", rows), SeriesOptions()).readings
    assert readings.index.tolist() == pd.date_range("2024-01-31 23:10", "2024-02-01", freq="10min").tolist()
    assert readings["room_c"].tolist() == room_c


def test_no_sheet_is_passed_over_in_silence(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["From the estate's office"])
    for title, rows in (("2023", ROWS), ("2024", ROWS[:1])):
        sheet = book.create_sheet(title)
        for row in [["name", "area"], *rows]:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="the sheets 2023; 2024 have the same columns"):
        read_table(tmp_path / "t.xlsx")
    book["2024"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").to_numpy().tolist() == ROWS
    assert "only its fullest sheet, 2023, is read. Left out: Notes." in caplog.text


@pytest.mark.parametrize("separator", ", \t")
def test_r_row_names_do_not_shift_the_columns(tmp_path, separator):
    (tmp_path / "r.txt").write_text('"name","area"\n"1","hall",1200\n"2","shop",80.5\n'.replace(",", separator))
    assert read_table(tmp_path / "r.txt")[["name", "area"]].to_numpy().tolist() == ROWS


def test_decimal_commas_are_not_taken_for_row_names(tmp_path):
    (tmp_path / "t.csv").write_text("id,area\n1,1200,5\n2,80,5\n")
    with pytest.raises(InputError, match="3 values"):
        read_table(tmp_path / "t.csv")


def test_a_stray_cell_far_below_a_sheet_costs_little_memory(tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "area"], *ROWS]:
        book.active.append(row)
    book.active["Z200000"] = " "
    book.save(tmp_path / "t.xlsx")
    tracemalloc.start()
    table = read_table(tmp_path / "t.xlsx")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.to_numpy().tolist() == ROWS
    assert peak_bytes < 10e6


def test_rows_after_a_long_gap_keep_their_line_numbers(tmp_path):
    (tmp_path / "t.csv").write_text(TEXT + ",\n" * 50_000 + ",7\n" + "\n" * 50_000)
    table = read_table(tmp_path / "t.csv", most_rows=10)
    assert table["area"].tolist() == [1200, 80.5, 7]
    assert place(table, 2).endswith("line 50004")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_too_many_rows_are_refused_before_they_are_read(tmp_path, monkeypatch, suffix):
    path, table = tmp_path / f"t.{suffix}", pd.DataFrame({"a": range(400), "b": 1})
    {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}[suffix](path)
    for module, reader in ((tables, "read_text"), (pd, "read_parquet"), (openpyxl, "load_workbook")):
        monkeypatch.delattr(module, reader)
    with pytest.raises(InputError, match="over the limit of 100"):
        read_table(path, most_rows=100)


def test_a_large_table_of_empty_cells_is_refused(tmp_path):
    pd.DataFrame(np.full((1_000_000, 6), np.nan, "float32"), columns=list("abcdef")).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_text("a,b" + "," * 999 + "\n" + ("1,2" + "," * 999 + "\n") * 6000)
    for name in ("t.parquet", "t.csv"):
        with pytest.raises(InputError, match="nearly all of it is empty"):
            read_table(tmp_path / name)


def test_an_output_may_be_named_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_csv(pd.DataFrame({"a": [1]}), "~/p.csv")
    assert (tmp_path / "p.csv").read_text() == "a\n1\n"
    with pytest.raises(InputError, match="overwritten"):
        refuse_overwrite("~/p.csv", tmp_path / "p.csv")
