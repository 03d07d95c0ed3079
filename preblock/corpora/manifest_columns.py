"""What the columns of a manifest mean, as people name them."""

import re
from pathlib import Path

import pandas as pd

from preblock.console import say
from preblock.corpora.marks import NAMES
from preblock.corpora.rubric import ARTICULATION_ERRORS
from preblock.corpora.sheets import Sheet
from preblock.errors import PreblockError
from preblock.labels import SCALES, TYPES

SPELLINGS = {
    r"sound[ _-]*rep(etitions?|s)?": "sound_rep",
    r"word[ _-]*rep(etitions?|s)?": "word_rep",
    r"(event|block|prolongation|interjection)s": r"\1",
    r"(start|begin|onset)([ _-]*time)?[ _-]*[(\[]?(?<=[ _(\[-])(s|secs?|seconds)[)\]]?": "start_s",
    r"(end|stop|offset)([ _-]*time)?[ _-]*[(\[]?(?<=[ _(\[-])(s|secs?|seconds)[)\]]?": "end_s",
    r"(start|end)(sec|seconds)": r"\1_s",
    r"rat(?:er|ing)[ _-]*(.+?)[ _-]+(fluency|pronunciation)": r"\2_\1",
}
RATING = re.compile(r"(fluency|pronunciation|rating|rater)(?:[ _-]+(.+)|(\d+))?")
AVERAGES = ("mean", "median", "avg", "average")
NO_RATING = "id name number sd std stdev var sum total count comment comments note notes date"
KNOWN = ("audio", "speaker", "start_s", "end_s", "text", "severity", "part", "event", *TYPES)
# Both are matched against a name's letters alone.
MEANS_A_TIME = re.compile(
    r"(clip|seg|segment|time|t)?(start|begin|end|stop|onset|offset|from|to)"
    r"(time|ms|msec|milliseconds|samples?|frames?|min|s|secs?|seconds)*|[tx](min|max)"
)
MEANS_A_LABEL = re.compile(
    r"(is|has|n|num|numberof)?(label|event|block|prolong|interjection|filler|filledpause|fluent"
    r"|stutter|stammer|d[iy]sfluen(t|cy|cies)|(sound|syllable|part|whole|phrase)?(word)?rep)"
    r"(etition|eat|ation|ed|ing)?s?(count|votes|label|type|present|yn)?"
)


def with_our_names(path: Path, sheet: Sheet) -> Sheet:
    """Where a column has our own name already, another spelling of it is left alone."""
    names = {name: ours for name in sheet.cells if (ours := _spelled(name)) not in sheet}
    cells = sheet.cells.rename(columns=names)
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise PreblockError(f"{path}: two columns mean {twice[0]}; rename or remove one")
    _account_for_unused(path, cells)
    return Sheet(cells, sheet.origins)


def _account_for_unused(path: Path, cells: pd.DataFrame) -> None:
    """To pass over a label would turn events into fluent speech; a time, spans into whole files."""
    used = {*KNOWN, *(column for column, _, _ in rating_columns(list(cells)))}
    used |= {*ARTICULATION_ERRORS, "reference"} if "text" in cells else set()
    unused = [name for name in cells if name not in used]
    for name in unused:
        letters, values = re.sub(r"[^a-z]", "", name), set(cells[name].str.lower()) - {""}
        or_not = f"or, to leave it out, call it note_{letters}"
        if values and MEANS_A_TIME.fullmatch(letters) and "start_s" not in cells:
            raise PreblockError(
                f"{path}: the column {name} is not read; give times in seconds, "
                f"as start_s and end_s, {or_not}"
            )
        holds_types = not name.startswith(("note", "comment")) and values & NAMES.keys()
        if values and (MEANS_A_LABEL.fullmatch(letters) or holds_types):
            raise PreblockError(
                f"{path}: the column {name} is not read; give labels as 1 or 0 in the columns "
                f"event, {', '.join(TYPES)}, {or_not}"
            )
    if unused:
        say(f"{path}: not using the columns {', '.join(unused)}")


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
