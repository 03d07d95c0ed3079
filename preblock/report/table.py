"""A table of estimates, as text, CSV and LaTeX."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from preblock.metrics.estimate import UNDEFINED, Estimate
from preblock.report.cells import spreadsheet_text

Row = dict[str, Any]

NO_INTERVALS = (
    "There are too few episodes or speakers for an interval, so this table supports no claim."
)


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    rows: list[Row]
    finding: str  # one plain sentence on what the intervals support
    method: str = ""
    plot: Callable[..., None] | None = None  # draws the rows on a Matplotlib figure

    @property
    def columns(self) -> list[str]:
        """Those that hold anything."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) is not None for row in self.rows)]

    def text(self) -> list[list[str]]:
        return [[_text(row.get(name)) for name in self.columns] for row in self.rows]

    def csv(self) -> str:
        """Numbers stay numbers: an estimate becomes three columns."""
        rows = []
        for row in self.rows:
            cells: Row = {}
            for name in self.columns:
                value = row.get(name)
                if isinstance(value, Estimate):
                    low, high = value.interval
                    cells |= {name: value.value, f"{name} low": low, f"{name} high": high}
                else:
                    cells[name] = spreadsheet_text(value) if isinstance(value, str) else value
            rows.append(cells)
        return pd.DataFrame(rows).round(4).convert_dtypes().to_csv(index=False, lineterminator="\n")

    def latex(self, data_note: str) -> str:
        """A booktabs tabular. The braces keep a row that starts with "[" from being an option."""
        style = pd.DataFrame(self.text(), columns=self.columns).style.hide(axis="index")
        style = style.format("{{{}}}", escape="latex").format_index(escape="latex", axis="columns")
        return f"% {self.title}. {' '.join(data_note.split())}\n" + style.to_latex(hrules=True)


def listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def claim(names: list[str], some: str, none: str) -> str:
    """The sentence `some`, with the names in place of its braces, or else `none`."""
    return some.format(listed(names)) if names else none


def above_chance(estimates: dict[str, Estimate], subject: str = "The interval") -> str:
    """Which of these intervals lie above 0.5, as a sentence."""
    if not any(each.has_interval for each in estimates.values()):
        return NO_INTERVALS
    above = [name for name, each in estimates.items() if each.above(0.5)]
    where = (
        "in every row" if len(above) == len(estimates) else claim(above, "only for {}", "in no row")
    )
    return f"{subject} lies above 0.5 {where}."


def highest(rows: list[Row], column: str, name: str, lowest: bool = False) -> str:
    """Which row leads, and which others its interval cannot tell from it, as a sentence."""
    known = [
        row for row in rows if isinstance(row.get(column), Estimate) and row[column].has_interval
    ]
    if not known:
        return NO_INTERVALS
    best = (min if lowest else max)(known, key=lambda row: row[column].value)
    low, high = best[column].interval
    near = [row[name] for row in known if not (row[column].below(low) or row[column].above(high))]
    near.remove(best[name])
    overlap = f"Its interval overlaps that of {listed(near)}." if near else ""
    rank = ("lowest " if lowest else "highest ") * (len(known) > 1)
    return f"The {rank}{column} is {best[column]}, for {best[name]}. {overlap}".strip()


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return UNDEFINED if math.isnan(value) else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
