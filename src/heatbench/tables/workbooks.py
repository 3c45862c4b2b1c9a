"""The filled cells of an Excel workbook's fullest visible sheet."""

import io
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.notices import say
from heatbench.tables import limits as table_limits
from heatbench.tables.account import listed
from heatbench.tables.layout import SAMPLE_ROWS, find_header
from heatbench.tables.names import name_key

WORKBOOKS = (".xlsx", ".xlsm", ".xls")

# Such a cell must not pass for an empty one, as #N/A otherwise would.
_ERROR = "#ERROR!"
_EXCEL_ERRORS = frozenset({"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"})
# A clock time of 24:00 is stored as one whole day, which comes back as a length or as either calendar's first date.
_END_OF_DAY = frozenset({timedelta(days=1), datetime(1900, 1, 1), datetime(1904, 1, 2)})
# openpyxl takes some seconds over this many cells and rows that have only a format.
_MOST_FORMATTED_EMPTY_CELLS = 400_000

_Rows = dict[int, dict[int, object]]


def fullest_sheet(path: Path, name: str, most_rows: int | None) -> tuple[str, pd.DataFrame]:
    """The sheet's title, and its rows and columns that hold anything, by row number. Empty cells are ""."""
    try:
        sheets = dict(_xls_sheets(path) if path.suffix.lower() == ".xls" else _xlsx_sheets(path, name, most_rows))
        title = max(sheets, key=lambda title: _count(sheets[title]))
    except InputError:
        raise
    except (OSError, ValueError, LookupError, SyntaxError, struct.error, zlib.error, zipfile.BadZipFile):
        raise InputError(f"{name}: not a readable workbook. Save it again as .xlsx, with no password.") from None
    rows = sheets.pop(title)
    _account_for_others(name, title, rows, {other: filled for other, filled in sheets.items() if filled})
    columns = sorted({column for row in rows.values() for column in row})
    table_limits.check_columns(name, len(columns))
    table_limits.check_not_sparse(name, len(rows) * len(columns), len(rows) * len(columns) - _count(rows))
    cells = [[row.get(column, "") for column in columns] for row in rows.values()]
    return title, pd.DataFrame(cells, index=list(rows), dtype=object)


def _account_for_others(name: str, title: str, rows: _Rows, others: dict[str, _Rows]) -> None:
    """Sheets with the same columns may be further years or rooms, or copies. Only the user knows."""
    if not others:
        return
    headings = _headings(rows)
    if alike := [other for other, filled in others.items() if headings and _headings(filled) == headings]:
        raise InputError(
            f"{name}: the sheets {listed([title, *alike])} have the same columns, and only one is read. "
            "Put their rows in one sheet, or hide those that you do not mean."
        )
    say(f"{name}: only its fullest sheet, {title}, is read. Left out: {listed(others)}.")


def _headings(rows: _Rows) -> set[str]:
    """Empty if the sheet has no header, or no row below it."""
    top = list(islice(rows.values(), SAMPLE_ROWS))
    columns = sorted({column for row in top for column in row})
    header_at, body_at = find_header([[str(row.get(column, "")) for column in columns] for row in top])
    return set() if header_at is None or body_at == len(top) else set(map(name_key, top[header_at].values()))


def _count(rows: _Rows) -> int:
    return sum(map(len, rows.values()))


def _filled(rows: Iterable[Sequence[object]]) -> _Rows:
    filled = {}
    for number, row in enumerate(rows, start=1):
        if row and (
            cells := {at: _plain(cell) for at, cell in enumerate(row) if cell is not None and str(cell).strip()}
        ):
            filled[number] = cells
    return filled


def _plain(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if cell in _END_OF_DAY:
        return "24:00"
    return _ERROR if cell in _EXCEL_ERRORS else cell


def _xlsx_sheets(path: Path, name: str, most_rows: int | None) -> Iterator[tuple[str, _Rows]]:
    import openpyxl

    _check_xlsx(path, name, most_rows)
    # openpyxl warns of styles and extensions that it ignores; only values matter here.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # One stray cell makes the stated size a million rows, each of which would be padded.
                sheet.reset_dimensions()
                yield sheet.title, _filled(sheet.iter_rows(values_only=True))


def _check_xlsx(path: Path, name: str, most_rows: int | None) -> None:
    """Count each sheet's tags, which is a hundred times quicker than parsing them."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.filelist)
        table_limits.check_size(name, size, table_limits.MOST_BYTES, "unpacked bytes")
        for part in (part for part in archive.filelist if part.filename.startswith("xl/worksheets/")):
            rows = cells = values = 0
            with archive.open(part) as xml:
                while chunk := xml.read(table_limits.CHUNK_BYTES):
                    rows += chunk.count(b"<row ")
                    cells += chunk.count(b"<c ")
                    values += chunk.count(b"</v>") + chunk.count(b"</is>")
                    table_limits.check_lines(name, min(rows, values), most_rows)
                    tags = rows + cells
                    table_limits.check_not_sparse(name, tags, tags - values, _MOST_FORMATTED_EMPTY_CELLS)


def _xls_sheets(path: Path) -> Iterator[tuple[str, _Rows]]:
    import xlrd

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return _ERROR if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    try:
        book = xlrd.open_workbook(path, ragged_rows=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError) as error:
        raise ValueError from error
    for sheet in book.sheets():
        if not sheet.visibility:
            yield sheet.name, _filled([value(cell) for cell in row] for row in sheet.get_rows())
