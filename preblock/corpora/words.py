"""The word table, which every corpus with a verbatim transcript gives."""

from typing import NamedTuple

import pandas as pd

from preblock.corpora.corpus import Timeline
from preblock.corpora.sheets import Sheet
from preblock.labels import FLAGS


class Said(NamedTuple):
    """A word as it was spoken, with those of `FLAGS` that it carries."""

    word: str
    flags: frozenset[str] = frozenset()

    def flagged(self, *flags: str) -> Said:
        return Said(self.word, self.flags.union(flags))


def words_table(rows: pd.DataFrame) -> pd.DataFrame:
    numbers = dict.fromkeys(["start_s", "end_s", *FLAGS], "float64")
    dtypes = {"clip": "str", "word": "str"} | numbers
    return rows.reindex(columns=list(dtypes)).astype(dtypes).reset_index(drop=True)


def untimed_words(by_clip: dict[str, list[Said]]) -> pd.DataFrame:
    rows = [
        (clip, said.word, *(flag in said.flags for flag in FLAGS))
        for clip, words in by_clip.items()
        for said in words
    ]
    return words_table(pd.DataFrame(rows, columns=["clip", "word", *FLAGS]))


def timed_words(sheet: Sheet, start: str, end: str) -> pd.DataFrame:
    """From a sheet's columns of words and times, and any that it has of flags."""
    start_s, end_s = sheet.numbers(start), sheet.numbers(end)
    sheet.refuse(end_s < start_s, end, f"is before {start}: the word ends before it starts")
    flags = {flag: sheet.marks(flag) for flag in FLAGS if flag in sheet}
    for flag, marks in flags.items():
        sheet.refuse(marks > 1, flag, "is not 0 or 1")
    return pd.DataFrame({"word": sheet.text("word"), "start_s": start_s, "end_s": end_s, **flags})


def is_disfluent(words: pd.DataFrame) -> pd.Series:
    """LibriStutter marks a stutter without saying what was spoken."""
    return (words[list(FLAGS)] == 1).any(axis=1) | words["word"].isna()


def is_sound_rep(words: pd.DataFrame) -> pd.Series:
    """The one kind of event that the four flags show."""
    return (words["rp"] == 1) & (words["pw"] == 1)


def clip_labels(words: pd.DataFrame) -> pd.DataFrame:
    """By clip, the labels that its words imply."""
    labels = {
        "event": is_sound_rep(words),
        "sound_rep": is_sound_rep(words),
        "word_rep": (words["rp"] == 1) & (words["pw"] == 0),
        "interjection": words["fp"] == 1,
    }
    return pd.DataFrame(labels).groupby(words["clip"]).any()


def word_timeline(clips: pd.DataFrame, words: pd.DataFrame, is_event: pd.Series) -> Timeline:
    """Neighbouring words of an event, as in "b- b- ball", make one."""
    starts = is_event & ~is_event.groupby(words["clip"]).shift(fill_value=False)
    events = words[is_event].groupby([words["clip"], starts.groupby(words["clip"]).cumsum()])
    spans = events.agg(start_s=("start_s", "min"), end_s=("end_s", "max"))
    return Timeline(clips, spans.droplevel(1).rename_axis("clip").reset_index())
