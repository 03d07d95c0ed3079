"""Tables as people save them: any separator, letter case, empty rows, a title above the header."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from preblock.errors import PreblockError

SEPARATORS = ",;\t|"
HEAD_LINES = 30
MAX_BYTES = 500_000_000
MARKS = dict.fromkeys(["true", "yes", "y", "x"], "1") | dict.fromkeys(["false", "no", "n"], "0")

Rows = dict[int, list[str]]  # by line number


class Table(NamedTuple):
    path: Path
    header: list[str]
    rows: Rows


@dataclass(frozen=True)
class Sheet:
    """The cells of one table, or of several alike, as text."""

    cells: pd.DataFrame
    origins: pd.DataFrame  # the `file` and `line` of each row, so that errors can point at it

    def __contains__(self, column: str) -> bool:
        return column.lower() in self.cells

    @property
    def places(self) -> pd.Series:
        return self.origins["file"] + ", line " + self.origins["line"].astype("str")

    def text(self, column: str, *, optional: bool = False) -> pd.Series:
        """A column with its empty cells missing, which only an optional column may have.

        What looks the same is made the same: accents, no-break spaces, curly apostrophes.
        """
        if optional and column not in self:
            return pd.Series(np.nan, self.cells.index, dtype="str")
        values = self.cells[column.lower()]
        if not optional:
            self.refuse(values == "", column, "is empty")
        return values.str.normalize("NFKC").str.replace("\u2019", "'").where(values != "")

    def file_names(self, column: str) -> pd.Series:
        """Letter for letter, since a file system may tell two spellings of an accent apart."""
        values = self.cells[column.lower()]
        self.refuse(values == "", column, "is empty")
        return values.str.replace("\\", "/")

    def numbers(self, column: str, *, optional: bool = False, whole: bool = False) -> pd.Series:
        """A column of numbers from 0 up, with a decimal point or a decimal comma."""
        text = self.text(column, optional=optional)
        codes, spellings = pd.factorize(text, use_na_sentinel=False)
        spellings = pd.Series(spellings, dtype="str")
        if whole:
            # In a count, "48,000" and "48.000" can only be grouped thousands.
            grouped = spellings.str.fullmatch(r"[1-9]\d{0,2}([,.' \u00a0\u202f]\d{3})+")
            spellings = spellings.mask(grouped, spellings.str.replace(r"\D", "", regex=True))
        else:
            for thousands, decimal in (",.", ".,"):
                if spellings.str.contains(decimal, regex=False).any():
                    unclear = text.str.fullmatch(rf"[1-9]\d{{0,2}}[{thousands}]\d{{3}}")
                    self.refuse(
                        unclear, column, "may group thousands; use one decimal sign throughout"
                    )
        parsed = pd.to_numeric(spellings.str.replace(",", "."), errors="coerce")
        values = pd.Series(parsed.to_numpy(float)[codes], text.index)
        wrong = ~values.between(0, 2**38) | (whole & (values % 1 != 0))
        kind = "a whole number" if whole else "a number"
        self.refuse(wrong & text.notna(), column, f"must be {kind} from 0 up")
        return values

    def marks(self, column: str) -> pd.Series:
        """Counts, where yes, y, true or x is 1 and an empty cell is 0."""
        cells = self.text(column, optional=True).fillna("").str.lower().replace(MARKS)
        sheet = Sheet(cells.to_frame(column.lower()), self.origins)
        return sheet.numbers(column, optional=True, whole=True).fillna(0)

    def refuse(self, wrong: pd.Series, column: str, why: str) -> None:
        if wrong.any():
            row = wrong.idxmax()
            value = self.cells.at[row, column.lower()]
            raise PreblockError(f"{self.places[row]}: {column} {value!r} {why}")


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
    return _sheet([_under_header(path, required)])


def read_sheets(paths: Sequence[Path], required: Sequence[str]) -> Sheet:
    """Many small tables as one, which is far faster than reading each."""
    return _sheet([_under_header(path, required) for path in paths], required)


def read_headerless(paths: Sequence[Path], columns: Sequence[str]) -> Sheet:
    """Tables of known columns whose last holds numbers. Titles above them are skipped."""
    return _sheet([_without_header(path, columns) for path in paths], columns)


def has_columns(path: Path, columns: Sequence[str]) -> bool:
    return {name.lower() for name in columns} <= set(_header(path, read_text(path), columns)[2])


def _header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the row that names most of these columns."""
    wanted, best, most = {name.lower() for name in required}, (",", 0, list[str]()), 0
    for separator in SEPARATORS:
        for line, row in _split(path, _head(text), separator).items():
            cells = [cell.strip().lower() for cell in row]
            if (found := len(wanted.intersection(cells))) > most:
                best, most = (separator, line, cells), found
            if most == len(wanted):
                return best
    return best


def _under_header(path: Path, required: Sequence[str]) -> Table:
    text = read_text(path)
    separator, header_line, header = _header(path, text, required)
    if missing := [name for name in required if name.lower() not in header]:
        raise PreblockError(
            f"{path}: no column {', '.join(missing)}; the header must name {', '.join(required)}"
        )
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise PreblockError(f"{path}: two columns are named {twice[0]}; rename or remove one")
    return Table(path, header, _rows_from(header_line + 1, path, text, separator))


def _without_header(path: Path, columns: Sequence[str]) -> Table:
    text = read_text(path)

    def data_lines(separator: str) -> list[int]:
        rows = _split(path, _head(text), separator).items()
        last = len(columns) - 1
        return [line for line, row in rows if len(row) > last and row[last].strip()[:1].isdigit()]

    separator = max(SEPARATORS, key=lambda separator: len(data_lines(separator)))
    if not (lines := data_lines(separator)):
        raise PreblockError(f"{path}: expected rows of {', '.join(columns)}")
    return Table(path, list(columns), _rows_from(lines[0], path, text, separator))


def _rows_from(first_line: int, path: Path, text: str, separator: str) -> Rows:
    rows = _split(path, text, separator)
    # A cell may hold line breaks, but so it seems when an open quote swallows the rows below.
    if '"' in text and any("\n" in cell for row in rows.values() for cell in row):
        _split(path, text, separator, strict=True)
    return {line: row for line, row in rows.items() if line >= first_line}


def _head(text: str) -> str:
    return "\n".join(text.split("\n", HEAD_LINES)[:HEAD_LINES])


def _split(path: Path, text: str, separator: str, strict: bool = False) -> Rows:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = Rows(), 0
    try:
        for row in reader:
            line = reader.line_num
            if "".join(row).strip():
                rows[line] = row
    except csv.Error as error:
        raise PreblockError(f"{path}, line {line + 1}: a quote is not closed ({error})") from error
    return rows


def _sheet(tables: Sequence[Table], columns: Sequence[str] | None = None) -> Sheet:
    """By default, every named column of the first table."""
    names = [name.lower() for name in columns or tables[0].header if name]
    values: dict[str, list[str]] = {name: [] for name in names}
    files, lines = list[str](), list[int]()
    for path, header, rows in tables:
        width = len(header)
        for line, row in rows.items():
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise PreblockError(
                        f"{path}, line {line}: {len(row)} values for {width} columns"
                    )
                rows[line] = (row + [""] * width)[:width]
        for name in names:
            values[name] += map(itemgetter(header.index(name)), rows.values())
        files += [str(path)] * len(rows)
        lines += rows
    cells = {name: pd.Series(column, dtype="str").str.strip() for name, column in values.items()}
    origins = {"file": pd.Series(files, dtype="str"), "line": pd.Series(lines, dtype="int64")}
    return Sheet(pd.DataFrame(cells), pd.DataFrame(origins))
