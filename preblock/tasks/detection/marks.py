"""A model's marks beside a transcriber's events: the table that `metrics.events` takes."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ, Samples
from preblock.console import track
from preblock.corpora.audit import inspect
from preblock.corpora.corpus import Corpus
from preblock.data.dataset import Dataset
from preblock.data.features import read_spans
from preblock.inference.events import Event

Detect = Callable[[Samples], list[Event]]
COLUMNS = ["clip", "group", "kind", "start_s", "end_s", "timed", "count"]


def transcribed(corpus: Corpus) -> Dataset:
    """The recordings or stretches whose events are timed or counted, with `timed` and `count`."""
    timeline = corpus.timeline
    counts = pd.Series() if corpus.counts is None else corpus.counts.set_index("clip")["events"]
    stretches = [corpus.clips[corpus.clips["clip"].isin(counts.index)]]
    if timeline:
        stretches.append(timeline.stretches)
        timed = timeline.events["clip"].value_counts().reindex(stretches[-1]["clip"], fill_value=0)
        counts = counts.combine_first(timed)
    rows = pd.concat(stretches).drop_duplicates("clip", ignore_index=True)
    # A span may be marked as reviewed past the end of its sound.
    sounds = inspect(rows["recording"], corpus.root)
    lengths = rows["recording"].map({path: each.samples for path, each in sounds.items()})
    rows["stop"] = rows["stop"].clip(upper=lengths.astype(float)).astype("int64")
    found = Dataset.of(replace(corpus, clips=rows), may_lack_audio=True)
    is_timed = found.all_clips["clip"].isin(timeline.stretches["clip"] if timeline else [])
    return found.with_table(
        found.all_clips.assign(timed=is_timed, count=found.all_clips["clip"].map(counts))
    )


def marks_table(detect: Detect, dataset: Dataset) -> pd.DataFrame:
    """For rows of `transcribed`."""
    rows = dataset.clips.assign(group=dataset.speakers)
    sounds = read_spans(rows["span"].tolist())
    table = marked(detect, rows, sounds)
    if timeline := dataset.corpus.timeline:
        events = timeline.events.merge(rows[["clip", "group"]]).assign(kind="event")
        return pd.concat([table, events], ignore_index=True)
    return table


def marked(detect: Detect, rows: pd.DataFrame, sounds: Iterable[Samples]) -> pd.DataFrame:
    """`rows` has `clip`, `group`, `timed` and `count` for each sound."""
    found: list[tuple] = []
    given = zip(rows[["clip", "group", "timed", "count"]].to_numpy(), sounds, strict=True)
    for (clip, group, timed, count), sound in track(given, "Marking events", len(rows)):
        found.append((clip, group, "recording", 0, len(sound) / SAMPLE_RATE_HZ, timed, count))
        found += [
            (clip, group, "mark", event.start_s, event.end_s, timed, np.nan)
            for event in detect(sound)
            if event.is_stuttering
        ]
    return pd.DataFrame(found, columns=COLUMNS)
