"""Numbers as people write them: decimal points or commas, thousands separators, words for "missing"."""

from typing import Literal

import pandas as pd

# What a file shows of its decimal mark. "unstated": nothing, so 1.234 has its usual meaning.
# "either": both marks or a hint of commas, so 1.234 is as doubtful as 1,234.
DecimalMark = Literal[".", ",", "unstated", "either"]

_DASHES = ("-", "--", "\u2013", "\u2014")
MISSING_WORDS = ("", "na", "n/a", "#n/a", "n.a.", "<na>", "nan", "nat", "null", "none", *_DASHES)

_GAP = "[ '\u2019\u00a0\u202f\u2009]"
_SIGN = "[-+\u2212]"
_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def _grammar(decimal: str, thousands: str) -> str:
    # The last grouping is India's: 12,34,567.
    groups = rf"(?:{thousands}\d{{3}})+|(?:{_GAP}\d{{3}})+|(?:{thousands}\d\d)+{thousands}\d{{3}}"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{groups}))"
    number = rf"{_SIGN}?(?:{whole}(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][+-]?\d+)?"
    return number.replace(r"\d", "[0-9]")


_WITH_POINT = _grammar(r"\.", ",")
_WITH_COMMA = _grammar(",", r"\.")
NUMBER_PATTERN = f"(?:{_WITH_POINT}|{_WITH_COMMA})"


def is_missing(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(MISSING_WORDS)


def decimal_marks_shown(text: pd.Series) -> set[str]:
    """The marks that some cell can only be using as its decimal mark."""
    point, comma = text.str.fullmatch(_WITH_POINT), text.str.fullmatch(_WITH_COMMA)
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def to_floats(text: pd.Series, file_mark: DecimalMark, *, small: bool = False) -> tuple[pd.Series, pd.Series]:
    """The numbers in stripped text (NaN for the rest), and which cells could mean two numbers.

    A cell such as 1,234 follows the other cells of its column, else the rest of its file.
    `small` says that the quantity never reaches 1000, which settles the question.
    """
    point = text.str.fullmatch(_WITH_POINT)
    if file_mark in (".", "unstated") and not (text.notna() & ~text.str.fullmatch(_PLAIN)).any():
        return _floats(text.where(point)), pd.Series(False, index=text.index)
    comma = text.str.fullmatch(_WITH_COMMA)
    has_comma = text.str.contains(",", regex=False)
    doubtful = point & comma & (has_comma | text.str.contains(".", regex=False))
    shown = decimal_marks_shown(text) if doubtful.any() else set()
    mark: str = file_mark
    if shown:
        mark = shown.pop() if len(shown) == 1 else "either"
    if small:
        comma_is_decimal, doubtful = comma & (has_comma | ~point), pd.Series(False, index=text.index)
    else:
        comma_is_decimal = comma if mark == "," else comma & ~point
        is_unsettled = has_comma if mark == "unstated" else mark == "either"
        doubtful &= is_unsettled
    digits = text.str.replace(",", "")
    if comma_is_decimal.any():
        digits = digits.mask(comma_is_decimal, text.str.replace(".", "").str.replace(",", "."))
    digits = digits.str.replace(_GAP, "", regex=True).str.replace("\u2212", "-")
    return _floats(digits.where((point | comma) & ~doubtful)), doubtful


def _floats(digits: pd.Series) -> pd.Series:
    # Arrow's parser is exact and many times faster than going through Python floats.
    return digits.astype("float64[pyarrow]").astype(float)
