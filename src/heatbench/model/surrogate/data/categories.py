"""Cells that name a category, such as a climate or a kind of glazing, in the spellings that people type."""

from collections.abc import Iterable

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.tables.columns import cell_place, labels


def text_cells(table: pd.DataFrame, column: str, *, allow_empty: bool) -> pd.Series:
    """The column as stripped text, with NaN for empty cells."""
    text = table[column].astype("str").str.strip()
    text = text.mask(text == "")
    if not allow_empty and text.isna().any():
        raise InputError(f"{cell_place(table, column, text.isna())} gives no value. Fill it in or remove the row.")
    return text


def unified(text: pd.Series) -> pd.Series:
    """Each category in its commonest spelling, or the first of those."""
    commonest_first = text.map(text.value_counts()).sort_values(ascending=False, kind="stable").index
    return text[commonest_first].groupby(_spelling_keys(text)).transform("first").reindex(text.index)


def respelled(text: pd.Series, known: Iterable[str]) -> pd.Series:
    """Each cell as the one known name that it spells. Any other cell stays as it is."""
    names = pd.Series(list(known), dtype="str")
    by_key = names.set_axis(_spelling_keys(names))
    by_key = by_key[~by_key.index.duplicated(keep=False)]
    return _spelling_keys(text).map(by_key).astype("str").fillna(text)


def _spelling_keys(text: pd.Series) -> pd.Series:
    # Other punctuation counts: "A+" is not "A-", nor "1.5" "15".
    return labels(text).str.casefold().str.removesuffix(".")
