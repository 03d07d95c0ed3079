"""A user's own recordings: one CSV with a row for each recording or span."""

from pathlib import Path

import pandas as pd

from preblock.corpora import rubric
from preblock.corpora.corpus import (
    Corpus,
    clips_table,
    folder,
    published_parts,
    speaker_names,
    to_samples,
)
from preblock.corpora.manifest_columns import rating_columns, with_our_names
from preblock.corpora.sheets import Sheet, read_sheet
from preblock.corpora.textgrids import aligned_phones
from preblock.corpora.words import words_table
from preblock.errors import PreblockError
from preblock.files import files_under
from preblock.labels import EVENT_TYPES, TYPES


def read(
    root: str | Path, min_votes: int | None = None, counts: bool = False, lowest_level: int = 1
) -> Corpus:
    """`root` is the manifest, or the folder that holds it."""
    path = _find(Path(root).expanduser().absolute())
    sheet = with_our_names(path, read_sheet(path, ["audio", "speaker"]))
    labelled = any(name in sheet for name in ("event", *EVENT_TYPES))
    ratings = _ratings(sheet) + _rubrics(sheet, min_votes)
    if not (labelled or ratings or any(name in sheet for name in ("text", *TYPES))):
        raise PreblockError(
            f"{path}: no labels; add a column event, {', '.join(EVENT_TYPES)}, text or rating_1"
        )
    name = sheet.file_names("audio")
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
            "speaker": speaker_names(sheet.text("speaker")),
            "number": start_s.fillna(0).groupby(name).rank(method="first") - 1,
            "start": to_samples(start_s),
            "stop": to_samples(end_s),
            "file": sound.where(~is_span),
            "recording": sound.where(is_span),
            "text": sheet.text("text", optional=True),
            "severity": sheet.text("severity", optional=True).str.lower(),
            "part": published_parts(sheet, "part"),
            "source": sheet.places,
            **{
                label: _marks(sheet, label, min_votes or (1 if counts else None))
                for label in ("event", *TYPES)
                if label in sheet
            },
        }
    )
    sheet.refuse(rows["clip"].duplicated(), "audio", "is listed twice with the same times")
    if labelled:
        rows["event"] = rows.filter(["event", *EVENT_TYPES]).any(axis=1)
    rated = pd.concat(ratings).join(rows["clip"]).dropna(subset="value") if ratings else None
    if rated is not None and "fluency" not in set(rated["scale"]):
        by_rubric = rated[rated["scale"] == rubric.RUBRICS["fluency"]]
        rated = pd.concat([rated, by_rubric.assign(scale="fluency")])
    return Corpus(
        "manifest",
        path,
        clips_table(rows),
        ratings=rated,
        words=_words(rows),
        phones=_alignments(rows),
        lowest_level=lowest_level,
    )


def _ratings(sheet: Sheet) -> list[pd.DataFrame]:
    return [
        _rated(scale, rater, sheet.numbers(column, optional=True))
        for column, scale, rater in rating_columns(list(sheet.cells))
    ]


def _rubrics(sheet: Sheet, min_votes: int | None) -> list[pd.DataFrame]:
    if "text" not in sheet:
        return []
    words = sheet.text("text", optional=True).fillna("").str.split().str.len()
    errors = {
        "fluency": [
            _marks(sheet, name, min_votes) if min_votes else sheet.marks(name)
            for name in TYPES
            if name in sheet
        ],
        "pronunciation": [
            sheet.marks(name) for name in rubric.ARTICULATION_ERRORS if name in sheet
        ],
    }
    is_reference = sheet.marks("reference") > 0
    return [
        _rated(rubric.RUBRICS[scale], "rubric", rubric.level(sum(columns), words, is_reference))
        for scale, columns in errors.items()
        if columns
    ]


def _rated(scale: str, rater: str, values: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"scale": scale, "rater": rater, "value": values})


def _words(rows: pd.DataFrame) -> pd.DataFrame | None:
    """The text is what the speaker meant to say, so its words carry no flags."""
    words = (
        rows.assign(word=rows["text"].fillna("").str.split()).explode("word").dropna(subset="word")
    )
    return words_table(words[["clip", "word"]]) if len(words) else None


def _alignments(rows: pd.DataFrame) -> pd.DataFrame | None:
    """From TextGrids beside whole files that have a text."""
    read_aloud = rows.dropna(subset=["file", "text"])
    stems = {clip: Path(file).with_suffix("") for clip, file in read_aloud[["clip", "file"]].values}
    found = {
        grid.with_suffix(""): grid
        for parent in {stem.parent for stem in stems.values()}
        for grid in files_under(parent, ".textgrid")
    }
    grids = {clip: found[stem] for clip, stem in stems.items() if stem in found}
    phones = aligned_phones(grids, required=False)
    return phones if len(phones) else None


def _find(root: Path) -> Path:
    if root.is_file():
        return root
    tables = [path for path in folder(root).iterdir() if path.suffix.lower() in (".csv", ".tsv")]
    tables = [path for path in tables if path.stem.lower() == "manifest"] or tables
    if len(tables) != 1:
        raise PreblockError(f"{root}: no manifest.csv here; give the path of the manifest itself")
    return tables[0]


def _marks(sheet: Sheet, label: str, min_votes: int | None) -> pd.Series:
    marks = sheet.marks(label)
    if min_votes is None:
        sheet.refuse(
            marks > 1,
            label,
            "is not 0 or 1; if it counts votes, set min_votes; if events, counts=true",
        )
    return marks >= (min_votes or 1)
