"""What the columns of a manifest mean, as people name them."""

import re
from pathlib import Path

from preblock.corpora.sheets import Sheet
from preblock.errors import PreblockError
from preblock.labels import SCALES

SPELLINGS = {
    r"sound[ _-]*rep(etitions?|s)?": "sound_rep",
    r"word[ _-]*rep(etitions?|s)?": "word_rep",
    r"(event|block|prolongation|interjection)s": r"\1",
    r"(start|end)[ _-]*\(?(s|sec|seconds)\)?": r"\1_s",
    r"rat(?:er|ing)[ _-]*(.+?)[ _-]+(fluency|pronunciation)": r"\2_\1",
}
RATING = re.compile(r"(fluency|pronunciation|rating|rater)(?:[ _-]+(.+)|(\d+))?")
AVERAGES = ("mean", "median", "avg", "average")
NO_RATING = "id name number sd std stdev var sum total count comment comments note notes date"


def with_our_names(path: Path, sheet: Sheet) -> Sheet:
    """Where a column has our own name already, another spelling of it is left alone."""
    names = {name: ours for name in sheet.cells if (ours := _spelled(name)) not in sheet}
    cells = sheet.cells.rename(columns=names)
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise PreblockError(f"{path}: two columns mean {twice[0]}; rename or remove one")
    if "start" in cells and ("end" in cells or "stop" in cells) and "start_s" not in cells:
        raise PreblockError(f"{path}: start has no unit; give seconds, as start_s and end_s")
    return Sheet(cells, sheet.origins)


def rating_columns(columns: list[str]) -> list[tuple[str, str, str]]:
    """Each as (column, scale, rater). One that names no scale stands for those with none."""
    named = [
        (column, found[1], found[2] or found[3] or column)
        for column in columns
        if (found := RATING.fullmatch(column)) and found[2] not in NO_RATING.split()
    ]
    others = [scale for scale in SCALES if scale not in {kind for _, kind, _ in named}]
    rated = [
        (column, scale, rater)
        for column, kind, rater in named
        for scale in ([kind] if kind in SCALES else others)
    ]
    by_raters = {scale for _, scale, rater in rated if rater not in AVERAGES}
    return [each for each in rated if each[2] not in AVERAGES or each[1] not in by_raters]


def _spelled(name: str) -> str:
    for pattern, ours in SPELLINGS.items():
        if found := re.fullmatch(pattern, name):
            return found.expand(ours)
    return name
