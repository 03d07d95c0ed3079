"""FluencyBank Timestamped: a table of segments, and for each its audio and a table of words."""

from pathlib import Path

import pandas as pd

from preblock.corpora import words
from preblock.corpora.corpus import (
    SIMULATED_MARK,
    Corpus,
    audio_by_stem,
    clips_table,
    folder,
    to_samples,
)
from preblock.corpora.sheets import has_columns, read_sheet, read_sheets
from preblock.errors import PreblockError
from preblock.files import files_under
from preblock.labels import FLAGS

SEGMENT_COLUMNS = ("segid", "segstart", "segend")
WORD_COLUMNS = ("wordstart", "wordend", "word", *FLAGS)
SPEAKERS_FILE = "speakers.csv"


def read(root: str | Path, name: str = "timestamped") -> Corpus:
    root = folder(root)
    tables = {path.stem.lower(): path for path in files_under(root, ".csv", ".tsv")}
    sounds = audio_by_stem(root)
    sheet = read_sheet(_metadata(root, tables, sounds), SEGMENT_COLUMNS)
    clip = sheet.text("segid").str.lower()
    start_s, end_s = sheet.numbers("segstart"), sheet.numbers("segend")
    sheet.refuse(end_s < start_s, "segend", "is before segstart")
    sheet.refuse(clip.duplicated(), "segid", "is listed twice")
    sheet.refuse(~clip.isin(tables), "segid", "has no CSV of its words")
    speaker = sheet.text("speaker", optional=True).str.lower()
    speaker = speaker.fillna(clip.str.extract(r"^(.+)[_-]\d+$")[0])
    sheet.refuse(speaker.isna(), "segid", "is not SPEAKER_NUMBER; add a column speaker")
    said = read_sheets([tables[each] for each in clip], WORD_COLUMNS)
    clip_of = said.origins["file"].map({str(tables[each]): each for each in clip})
    table = words.words_table(words.timed_words(said, "wordstart", "wordend").assign(clip=clip_of))
    listed = speaker.map(_severities(tables)).astype("str")
    severity = sheet.text("severity", optional=True).fillna(listed)
    if table.empty:
        raise PreblockError(f"{root}: holds no words")
    rows = pd.DataFrame(
        {
            "clip": clip,
            "show": name,
            "episode": speaker,
            "speaker": speaker,
            "number": start_s.groupby(speaker).rank(method="first") - 1,
            "start": to_samples(start_s),
            "stop": to_samples(end_s),
            "severity": severity.str.lower(),
            "file": clip.map(sounds),
            "source": sheet.places,
        }
    )
    clips = clips_table(rows.join(words.clip_labels(table), on="clip", how="inner"))
    simulated = (root / SIMULATED_MARK).exists()
    timeline = words.word_timeline(clips, table, words.is_sound_rep(table))
    return Corpus(name, root, clips, simulated, not simulated, table, timeline=timeline)


def _metadata(root: Path, tables: dict[str, Path], sounds: dict[str, str]) -> Path:
    others = [path for stem, path in tables.items() if stem not in sounds]
    found = [path for path in others if has_columns(path, SEGMENT_COLUMNS)]
    if len(found) != 1:
        raise PreblockError(
            f"{root}: needs one table with the columns {', '.join(SEGMENT_COLUMNS)}, "
            f"and holds {len(found)}"
        )
    return found[0]


def _severities(tables: dict[str, Path]) -> dict[str, str]:
    """The corpus ships none, so users list those that they know."""
    if not (path := tables.get(Path(SPEAKERS_FILE).stem)):
        return {}
    sheet = read_sheet(path, ["speaker", "severity"])
    known = sheet.text("speaker").str.lower(), sheet.text("severity", optional=True)
    return dict(zip(*known, strict=True))
