"""A user's own recordings: one CSV with a row for each recording or span."""

from pathlib import Path

import pandas as pd

from preblock.corpora.corpus import Corpus, clips_table, folder, to_samples
from preblock.corpora.sheets import Sheet, read_sheet
from preblock.errors import PreblockError
from preblock.labels import EVENT_TYPES, TYPES

WORDS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}


def read(root: str | Path, min_votes: int | None = None) -> Corpus:
    """`root` is the manifest, or the folder that holds it."""
    path = _find(Path(root).expanduser().absolute())
    sheet = read_sheet(path, ["audio", "speaker"])
    if not any(name in sheet for name in ("event", *EVENT_TYPES)):
        raise PreblockError(f"{path}: no labels; add a column event, {', '.join(EVENT_TYPES)}")
    name = sheet.text("audio").str.replace("\\", "/")
    start_s, end_s = (sheet.numbers(column, optional=True) for column in ("start_s", "end_s"))
    sheet.refuse(start_s.isna() & end_s.notna(), "end_s", "has no start_s")
    sheet.refuse(start_s.notna() & ~(end_s > start_s), "start_s", "needs a later end_s")
    sound, is_span = name.map(lambda each: str(path.parent / each)), start_s.notna()
    rows = pd.DataFrame(
        {
            "clip": name
            + ("@" + start_s.astype("str") + "-" + end_s.astype("str")).where(is_span, ""),
            "show": "manifest",
            "episode": name,
            "speaker": sheet.text("speaker").str.casefold(),
            "number": start_s.fillna(0).groupby(name).rank(method="first") - 1,
            "start": to_samples(start_s),
            "stop": to_samples(end_s),
            "file": sound.where(~is_span),
            "recording": sound.where(is_span),
            **{
                label: _marks(sheet, label, min_votes)
                for label in ("event", *TYPES)
                if label in sheet
            },
        }
    )
    sheet.refuse(rows["clip"].duplicated(), "audio", "is listed twice with the same times")
    rows["event"] = rows.filter(["event", *EVENT_TYPES]).any(axis=1)
    return Corpus("manifest", path, clips_table(rows))


def _find(root: Path) -> Path:
    if root.is_file():
        return root
    tables = [path for path in folder(root).iterdir() if path.suffix.lower() in (".csv", ".tsv")]
    tables = [path for path in tables if path.stem.lower() == "manifest"] or tables
    if len(tables) != 1:
        raise PreblockError(f"{root}: no manifest.csv here; give the path of the manifest itself")
    return tables[0]


def _marks(sheet: Sheet, label: str, min_votes: int | None) -> pd.Series:
    """1, yes, true or x; an empty cell is a no."""
    cells = sheet.cells[[label]].apply(lambda column: column.str.lower().replace(WORDS))
    marks = Sheet(sheet.path, cells).numbers(label, optional=True, whole=True).fillna(0)
    if min_votes is None:
        sheet.refuse(marks > 1, label, "is not 0 or 1; if it counts votes, set min_votes")
    return marks >= (min_votes or 1)
