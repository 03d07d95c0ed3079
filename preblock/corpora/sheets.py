"""Tables as people save them: any separator, letter case, empty rows, a title above the header."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from preblock.errors import PreblockError

SEPARATORS = ",;\t|"
HEAD_LINES = 30
MAX_BYTES = 500_000_000

Rows = dict[int, list[str]]  # by line number


@dataclass(frozen=True)
class Sheet:
    """A table's cells as text, indexed by line number so that errors can point at the file."""

    path: Path
    cells: pd.DataFrame

    def __contains__(self, column: str) -> bool:
        return column.lower() in self.cells

    def text(self, column: str, *, optional: bool = False) -> pd.Series:
        """A column with its empty cells missing, which only an optional column may have."""
        if optional and column not in self:
            return pd.Series(np.nan, self.cells.index, dtype="str")
        values = self.cells[column.lower()]
        if not optional:
            self.refuse(values == "", column, "is empty")
        return values.where(values != "")

    def numbers(self, column: str, *, optional: bool = False, whole: bool = False) -> pd.Series:
        """A column of numbers from 0 up, with a decimal point or a decimal comma."""
        text = self.text(column, optional=optional)
        codes, spellings = pd.factorize(text, use_na_sentinel=False)
        spellings = pd.Series(spellings, dtype="str")
        if whole:
            # In a count, "48,000" and "48.000" can only be grouped thousands.
            grouped = spellings.str.fullmatch(r"[1-9]\d{0,2}([,.' \u00a0\u202f]\d{3})+")
            spellings = spellings.mask(grouped, spellings.str.replace(r"\D", "", regex=True))
        parsed = pd.to_numeric(spellings.str.replace(",", "."), errors="coerce")
        values = pd.Series(parsed.to_numpy(float)[codes], text.index)
        wrong = ~values.between(0, 2**38) | (whole & (values % 1 != 0))
        kind = "a whole number" if whole else "a number"
        self.refuse(wrong & text.notna(), column, f"must be {kind} from 0 up")
        return values

    def refuse(self, wrong: pd.Series, column: str, why: str) -> None:
        if wrong.any():
            line = wrong.idxmax()
            value = self.cells.at[line, column.lower()]
            raise PreblockError(f"{self.path}, line {line}: {column} {value!r} {why}")


def read_text(path: Path) -> str:
    if not path.is_file():
        raise PreblockError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise PreblockError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise PreblockError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """A table whose header, wherever it stands, names at least the `required` columns."""
    text = read_text(path)
    wanted = {name.lower() for name in required}
    candidates = [
        (separator, line, [cell.strip().lower() for cell in row])
        for separator in SEPARATORS
        for line, row in _split(path, _head(text), separator).items()
    ]
    separator, header_line, header = max(
        candidates, key=lambda found: len(wanted & set(found[2])), default=(",", 0, [])
    )
    if missing := [name for name in required if name.lower() not in header]:
        raise PreblockError(
            f"{path}: no column {', '.join(missing)}; the header must name {', '.join(required)}"
        )
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise PreblockError(f"{path}: two columns are named {twice[0]}; rename or remove one")
    rows = {line: row for line, row in _split(path, text, separator).items() if line > header_line}
    return _sheet(path, rows, header)


def read_headerless(path: Path, columns: Sequence[str]) -> Sheet:
    """A table of known columns whose last holds numbers. Titles above it are skipped."""
    text = read_text(path)

    def data_lines(separator: str) -> list[int]:
        rows = _split(path, _head(text), separator).items()
        last = len(columns) - 1
        return [line for line, row in rows if len(row) > last and row[last].strip()[:1].isdigit()]

    separator = max(SEPARATORS, key=lambda separator: len(data_lines(separator)))
    if not (lines := data_lines(separator)):
        raise PreblockError(f"{path}: expected rows of {', '.join(columns)}")
    rows = {line: row for line, row in _split(path, text, separator).items() if line >= lines[0]}
    return _sheet(path, rows, list(columns))


def _head(text: str) -> str:
    return "\n".join(text.split("\n", HEAD_LINES)[:HEAD_LINES])


def _split(path: Path, text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return {reader.line_num: row for row in reader if "".join(row).strip()}
    except csv.Error as error:
        raise PreblockError(f"{path}, line {reader.line_num}: {error}") from error


def _sheet(path: Path, rows: Rows, header: list[str]) -> Sheet:
    width = len(header)
    for line, row in rows.items():
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise PreblockError(f"{path}, line {line}: {len(row)} values for {width} columns")
            rows[line] = (row + [""] * width)[:width]
    cells = pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype="str")
    return Sheet(path, pd.DataFrame({name: cells[name].str.strip() for name in header if name}))
