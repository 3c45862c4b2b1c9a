"""The inputs that a table of buildings leaves out: refused where the model needs them, else reported."""

import pandas as pd

from heatbench.base.errors import InputError, nearest_name
from heatbench.building.input_columns import input_name
from heatbench.model.surrogate.data.domain import Domain
from heatbench.tables.account import TableAccount, listed
from heatbench.tables.reader import place

_ASSUMPTIONS_SHOWN = ("function", "wwr", "storeys", "envelope", "heating_setpoint_c", "heating_start", "heating_end")


def check_required(table: pd.DataFrame, inputs: pd.DataFrame, domain: Domain) -> None:
    for name in domain.required_of(inputs):
        if name not in inputs:
            nearest = nearest_name(name, table.columns)
            remedy = f"Add one, or rename {nearest!r} if that holds it." if nearest else "Add one."
            raise InputError(f"{place(table)}: there is no column {name!r}, which the model needs. {remedy}")


def filled_in(given: pd.DataFrame, resolved: pd.DataFrame) -> pd.DataFrame:
    """The values that the weightiest inputs got where a row left them out."""
    shown = resolved.filter(_ASSUMPTIONS_SHOWN)
    return shown.where(given.reindex(columns=shown.columns).isna().to_numpy()).drop_duplicates()


def note_assumptions(account: TableAccount, filled: pd.DataFrame, inputs: pd.DataFrame, domain: Domain) -> None:
    for name, column in filled.dropna(axis="columns", how="all").items():
        values = sorted(column.dropna().unique())
        if isinstance(values[0], str):
            account.assume(f"{name} {listed(values, 3).replace(';', ',')}")
        else:
            account.assume(f"{name} {values[0]:g}" + (f" to {values[-1]:g}" if len(values) > 1 else ""))
    if not set(domain.accepted) <= set(inputs):
        account.assume("the study's, the program's or the envelope's value for any other input")
    for column in account.left_out:
        if column not in account.reasons and input_name(column) == "year_built":
            account.leave_out(column, "to use it, give an envelope such as local-1995")
