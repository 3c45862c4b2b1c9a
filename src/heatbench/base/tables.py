"""Reading users' tables from any common kind of file, and writing CSV that spreadsheets open safely."""

import json
import os
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded, read_text, replacing
from heatbench.base.number_text import NUMBER_PATTERN, DecimalMark, decimal_marks_shown, is_missing, to_floats
from heatbench.base.table_layout import SAMPLE_ROWS, find_header, split_text, without_units_and_totals

TableSource: TypeAlias = PathLike | pd.DataFrame

MOST_BYTES = 500_000_000
MOST_CELLS = 200_000_000

_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm")
_UNREAD_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_ORIGIN = "read_from"
_ROWS_THAT_SHOW_THE_DECIMAL_MARK = 2000
_FORMULA = r"'*\s*[=+\-@]"
_POINT_AND_THREE_DIGITS = r"-?[1-9]\d{0,2}\.\d{3}"
# Leading zeros, or more digits than a float holds.
_IDENTIFIER = r"0\d+|\d{16,}"


def read_table(source: TableSource, *, as_text: bool = False) -> pd.DataFrame:
    """A CSV, TSV, Excel or Parquet file, or a DataFrame, as a new table with rows numbered from 0.

    Columns that hold only numbers become numbers, unless `as_text` keeps every cell as it was typed.
    Columns without a header are named "column 1", "column 2" and so on.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    path = home_expanded(source)
    if not path.exists() or path.is_dir():
        cause = "a folder, not a table" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}. Give the path of a CSV, TSV, Excel or Parquet file.")
    _check_size(path, path.stat().st_size, MOST_BYTES, "bytes")
    suffix = path.suffix.lower()
    if suffix in _PARQUET:
        return _read_parquet(path)
    if suffix in _UNREAD_WORKBOOKS:
        raise InputError(f"{path}: {suffix} workbooks are not read. Save it as .xlsx or .csv.")
    if suffix in _WORKBOOKS:
        return _from_cells(*_read_workbook(path), as_text)
    header, cells, separator = split_text(read_text(path), str(path))
    return _from_cells(header, cells, {"name": str(path), "unit": "line", "separator": separator}, as_text)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write the table without its index. Text that a spreadsheet would run gets a leading apostrophe."""
    if Path(path).suffix.lower() in (*_PARQUET, *_WORKBOOKS, *_UNREAD_WORKBOOKS):
        raise InputError(f"{path}: tables are written as CSV. End the name in .csv.")
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz", "timedelta"]):
        safe[column] = _protected(safe[column])
    names = _protected(pd.Series(table.columns))
    text = safe.to_csv(index=False, header=list(names), lineterminator="\n")
    with replacing(Path(path)) as scratch:
        # Excel needs the byte-order mark to see UTF-8; plain ASCII is easier on other readers without it.
        scratch.write_text(text, encoding="ascii" if text.isascii() else "utf-8-sig", newline="")


def place(table: pd.DataFrame, row: Hashable | None = None) -> str:
    """The start of an error message: the table's file and, given a row's label, its line there."""
    origin = table.attrs.get(_ORIGIN, {})
    name = origin.get("name", "the table")
    if row is None:
        return name
    if "lines" not in origin or not isinstance(row, int | np.integer):
        return f"{name}, row {row + 1 if isinstance(row, int | np.integer) else row}"
    rows, lines = json.loads(origin["lines"])
    run = np.searchsorted(rows, row, side="right") - 1
    return f"{name}, {origin['unit']} {lines[run] + row - rows[run]}"


def decimal_mark(table: pd.DataFrame) -> DecimalMark:
    return table.attrs.get(_ORIGIN, {}).get("decimal_mark", "unstated")


def refuse_overwrite(output: PathLike, *inputs: object) -> None:
    """Stop before an output replaces one of the inputs that are files."""
    files = [home_expanded(source) for source in inputs if isinstance(source, str | os.PathLike)]
    if Path(output).exists() and any(file.exists() and file.samefile(output) for file in files):
        raise InputError(f"{output}: this is an input, and would be overwritten. Name another output file.")


def refuse_foreign(output: Path, *first_columns: str) -> None:
    """Stop before a table of ours replaces a user's own file that happens to have its name."""
    if output.is_file() and output.stat().st_size:
        with output.open(encoding="utf-8-sig", errors="replace") as file:
            names = re.findall(r"\w+", file.readline(1000))
        if tuple(names[: len(first_columns)]) != first_columns:
            raise InputError(f"{output}: not written by heatbench, and would be overwritten. Choose another folder.")


def _check_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path}: {size:,} {unit} are over the limit of {limit:,}. Split the table.")


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    index_is_data = isinstance(frame.index, pd.DatetimeIndex) or any(
        name is not None and name not in frame.columns for name in frame.index.names
    )
    table = frame.reset_index(drop=not index_is_data, allow_duplicates=True)
    if not frame.index.equals(table.index):
        table.attrs.pop(_ORIGIN, None)
    table.columns = _column_names([str(name) for name in table.columns])
    return table


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        shape = parquet.read_metadata(path)
        _check_size(path, shape.num_rows * shape.num_columns, MOST_CELLS, "cells")
        table = _from_frame(pd.read_parquet(path))
    except (OSError, pa.ArrowException):
        raise InputError(f"{path}: not a readable Parquet file. Export it again.") from None
    table.attrs[_ORIGIN] = {"name": str(path)}
    return table


def _read_workbook(path: Path) -> tuple[list[str] | None, pd.DataFrame, dict[str, Any]]:
    """The header, cells and origin of the visible sheet that holds the most cells."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(part.file_size for part in archive.filelist), MOST_BYTES, "unpacked bytes")
        # openpyxl warns of styles and extensions that it ignores; only values matter here.
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, engine="openpyxl") as book:
            visible = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
            sheets = book.parse(visible, header=None, dtype=object, na_filter=False)
        name = max(sheets, key=lambda name: (sheets[name] != "").sum().sum())
    except InputError:
        raise
    except (OSError, ValueError, KeyError, SyntaxError, zipfile.BadZipFile):
        raise InputError(f"{path}: not a readable workbook. Save it again as .xlsx, with no password.") from None
    # Empty cells come as "", and errors such as #DIV/0! as NaN, which must not pass for empty.
    cells = sheets[name].astype("str").fillna("#ERROR!")
    mark: DecimalMark = "unstated"
    doubtful = cells.apply(lambda text: text.str.fullmatch(_POINT_AND_THREE_DIGITS))
    is_text = sheets[name][doubtful].map(lambda cell: isinstance(cell, str)) if doubtful.any(axis=None) else doubtful
    if is_text.any(axis=None):
        # Typed as text, 1.200 may be twelve hundred. Real numbers get a digit that rules that out.
        mark = _file_decimal_mark(cells.where(sheets[name].map(lambda cell: isinstance(cell, str))), ";")
        cells = cells.mask(doubtful & ~is_text, cells + "0")
    cells.index += 1
    top = cells.head(SAMPLE_ROWS).to_numpy().tolist()
    header_at, body_at = find_header(top)
    origin = {"name": f"{path}, sheet {name}", "unit": "row", "decimal_mark": mark}
    return None if header_at is None else top[header_at], cells.iloc[body_at:], origin


def _from_cells(header: list[str] | None, cells: pd.DataFrame, origin: dict[str, Any], as_text: bool) -> pd.DataFrame:
    """A table from text cells that are indexed by their line numbers."""
    names = [name.strip() for name in header or [""] * cells.shape[1]]
    table = pd.DataFrame({at: _cleaned(cells.iloc[:, at]) for at in range(len(names))})
    repeats_header = (table.fillna("") == names).all(axis="columns") if header else False
    table = table[table.notna().any(axis="columns") & ~np.asarray(repeats_header)]
    table = without_units_and_totals(table, names)
    if table.empty:
        raise InputError(f"{origin['name']}: there are no rows of data. Check that this is the right file.")
    table = table[[at for at, name in enumerate(names) if name or table[at].notna().any()]]
    table.columns = _column_names(_cleaned(pd.Series([names[at] for at in table])).fillna("").tolist())
    lines = table.index.to_numpy()
    table = table.reset_index(drop=True)
    mark = origin.get("decimal_mark") or _file_decimal_mark(table, origin["separator"])
    if not as_text:
        table = pd.DataFrame({name: _typed(table[name], mark) for name in table})
    starts = np.flatnonzero(np.diff(lines, prepend=-1) != 1)
    # As one string, because pandas deep-copies attrs in every operation.
    runs = json.dumps([starts.tolist(), lines[starts].tolist()])
    table.attrs[_ORIGIN] = origin | {"lines": runs, "decimal_mark": mark}
    return table


def _cleaned(cells: pd.Series) -> pd.Series:
    text = cells.astype("str").str.strip()
    if (protected := text.str.startswith("'")).any():
        text = text.mask(protected & text.str.match(f"'{_FORMULA}"), text.str[1:])
    return text.mask(text == "")


def _protected(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    runs = text.str.match(_FORMULA) & ~text.str.fullmatch(f"{NUMBER_PATTERN}|-")
    return text.mask(runs, "'" + text)


def _column_names(names: list[str]) -> pd.Index:
    seen: Counter[str] = Counter()
    unique = []
    for position, given in enumerate(names, start=1):
        name = given or f"column {position}"
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return pd.Index(unique)


def _file_decimal_mark(table: pd.DataFrame, separator: str) -> DecimalMark:
    top = table.head(_ROWS_THAT_SHOW_THE_DECIMAL_MARK)
    # All columns in one, since compiling a pattern costs more than matching a short column.
    text = pd.concat([cells for _, cells in top.items()], ignore_index=True).astype("str")
    numbers, filled = (
        found.to_numpy().reshape(top.shape[::-1]).sum(axis=1)
        for found in (text.str.fullmatch(NUMBER_PATTERN), ~is_missing(text))
    )
    shown = decimal_marks_shown(text[np.repeat(numbers > filled / 2, len(top))])
    if len(shown) == 1:
        return "." if "." in shown else ","
    return "either" if shown or separator == ";" else "unstated"


def _typed(text: pd.Series, mark: DecimalMark) -> pd.Series:
    given = text.mask(is_missing(text))
    if not given.head(SAMPLE_ROWS).dropna().str.fullmatch(NUMBER_PATTERN).all():
        return text
    values, _ = to_floats(given, mark)
    if values.count() < given.count() or given.str.fullmatch(_IDENTIFIER).any():
        return text
    whole = (values % 1 == 0).all() and given.str.fullmatch(r"[+-]?\d{1,15}").all()
    return values.astype("int64") if whole else values
