"""FluencyBank Timestamped: whole interviews, a table of segments, and a table of words for each."""

from pathlib import Path

import pandas as pd

from preblock.console import say
from preblock.corpora import words
from preblock.corpora.corpus import (
    SIMULATED_MARK,
    Corpus,
    audio_by_stem,
    clips_table,
    folder,
    speaker_names,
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
    if clip.empty:
        raise PreblockError(f"{root}: lists no segments")
    start_s, end_s = sheet.numbers("segstart"), sheet.numbers("segend")
    sheet.refuse(end_s < start_s, "segend", "is before segstart")
    sheet.refuse(clip.duplicated(), "segid", "is listed twice")
    sheet.refuse(~clip.isin(tables), "segid", "has no CSV of its words")
    in_segid = clip.str.extract(r"^(.+)[_-]\d+$")[0]
    speaker = speaker_names(sheet.text("speaker", optional=True).fillna(in_segid))
    sheet.refuse(speaker.isna(), "segid", "is not SPEAKER_NUMBER; add a column speaker")
    said = read_sheets([tables[each] for each in clip], WORD_COLUMNS)
    clip_of = said.origins["file"].map({str(tables[each]): each for each in clip})
    timed = words.timed_words(said, "wordstart", "wordend").assign(clip=clip_of)
    # Loose, so that a misplaced word does not cost the corpus; other units are far beyond it.
    latest_s = 2 * clip_of.map((end_s - start_s).set_axis(clip)) + 1
    said.refuse(timed["start_s"] > latest_s, "wordstart", "is not seconds into its segment")
    timed["listed"] = pd.factorize(clip_of)[0]
    table = words.words_table(timed.sort_values(["listed", "start_s"], kind="stable"))
    listed = speaker.map(_severities(tables)).astype("str")
    severity = sheet.text("severity", optional=True).fillna(listed)
    if table.empty:
        raise PreblockError(f"{root}: holds no words")
    if len(wordless := clip[~clip.isin(table["clip"])]):
        say(f"Leaving out {len(wordless):,} segments with no words, such as {wordless.iloc[0]}")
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
            "file": clip.map(sounds),  # where the user has cut them already
            "recording": in_segid.fillna(speaker).map(sounds),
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
    known = speaker_names(sheet.text("speaker")), sheet.text("severity", optional=True)
    return dict(zip(*known, strict=True))
