"""What a command made of a user's table, in a few lines."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from heatbench.tables.names import name_key

_MOST_COLUMNS_LISTED = 20
_LONGEST_NAME_SHOWN = 50


@dataclass
class TableAccount:
    """The columns that were used, and as what; those left out; and what was assumed."""

    columns: list[str]
    used: dict[str, str] = field(default_factory=dict)
    # Why a column was left out, where its name suggests that it would be used.
    reasons: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)

    def use(self, column: str, meaning: str = "") -> None:
        self.used[column] = meaning

    def leave_out(self, column: str, reason: str) -> None:
        self.reasons[column] = reason

    def assume(self, assumption: str) -> None:
        """Note a phrase such as "efficiency 0.8 for gas", once."""
        if assumption not in self.assumed:
            self.assumed.append(assumption)

    def free(self, columns: Iterable[str]) -> list[str]:
        """Those of the columns that are neither used nor left out yet."""
        return [column for column in columns if column not in self.used and column not in self.reasons]

    @property
    def left_out(self) -> list[str]:
        """The columns that were not used, those with a reason first."""
        unused = [column for column in self.columns if column not in self.used]
        return sorted(unused, key=lambda column: column not in self.reasons)

    def lines(self) -> list[str]:
        used = [
            f"{_short(column)} as {meaning}" if name_key(meaning) not in ("", name_key(column)) else _short(column)
            for column, meaning in self.used.items()
        ]
        left_out = [
            f"{_short(column)} ({self.reasons[column]})" if column in self.reasons else _short(column)
            for column in self.left_out
        ]
        parts = {"Used": listed(used, 2 * _MOST_COLUMNS_LISTED), "Left out": listed(left_out)}
        parts["Assumed"] = "; ".join(self.assumed)
        return [f"{title}: {text}." for title, text in parts.items() if text]


def listed(names: Iterable[str], most: int = _MOST_COLUMNS_LISTED) -> str:
    """The first names, and how many more there are."""
    every = list(names)
    return "; ".join(every[:most]) + (f"; and {len(every) - most:,} more" if len(every) > most else "")


def _short(column: str) -> str:
    name = " ".join(str(column).split())
    return name if len(name) <= _LONGEST_NAME_SHOWN else f"{name[: _LONGEST_NAME_SHOWN - 3]}..."
