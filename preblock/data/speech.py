"""Some utterances of a corpus, with what its other tables say of them."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ
from preblock.corpora.corpus import Corpus
from preblock.data import splits
from preblock.data.examples import audit_some_audio, fingerprint
from preblock.errors import PreblockError
from preblock.files import digest
from preblock.labels import LEVELS

PLACE_COLUMNS = ["clip", "episode", "speaker", "group", "severity"]
LACKS = {
    "words": "transcript",
    "ratings": "ratings",
    "phones": "phone alignments",
    "timeline": "event times",
}


@dataclass(frozen=True)
class Speech:
    corpus: Corpus
    clips: pd.DataFrame  # rows of the corpus's table, with `group`, and `span` if audio is needed

    @classmethod
    def of(cls, corpus: Corpus, needs_audio: bool = True) -> Speech:
        """With `needs_audio`, the clips that have it. Audio that a file promises must be there."""
        clips = corpus.clips.assign(group=splits.groups(corpus.clips), span=None)
        if not needs_audio:
            return cls(corpus, clips)
        clips = audit_some_audio(replace(corpus, clips=clips), promised_too=True)
        return cls(corpus, clips[clips["audio"] == "ok"])

    def where(self, chosen: pd.Series) -> Speech:
        return Speech(self.corpus, self.clips[chosen])

    def __add__(self, other: Speech) -> Speech:
        return Speech(self.corpus, pd.concat([self.clips, other.clips]).sort_index())

    def at_most(self, per_speaker: int | None) -> Speech:
        """The same clips on every machine, and a smaller choice lies within a larger one."""
        if not per_speaker:
            return self
        lot = self.clips["clip"].map(digest)
        return self.where(lot.groupby(self.speakers).rank(method="first") <= per_speaker)

    def apart_from(self, other: Speech, any_namesake: bool = False) -> Speech:
        """Without the speakers who are in `other` too, by a recording or by name.

        Names mean the same within one kind of corpus, and among FluencyBank's.
        """
        shared = self._recordings.isin(other._recordings.dropna())
        are_fluencybank = self.corpus.restricted and other.corpus.restricted
        if any_namesake or are_fluencybank or self.corpus.name == other.corpus.name:
            shared |= self._people.isin(other._people)
        return self.where(~shared.groupby(self.clips["group"]).transform("any"))

    @property
    def _recordings(self) -> pd.Series:
        return self.clips["span"].map(lambda span: span.digest.partition(":")[0] if span else None)

    @property
    def _people(self) -> pd.Series:
        """A CHAT speaker is cohort/person/role."""
        return self.speakers.str.casefold().str.replace(r"^[^/]+/([^/]+)/\w+$", r"\1", regex=True)

    @property
    def speakers(self) -> pd.Series:
        """Where a corpus names none, the episode stands in."""
        return self.clips["speaker"].fillna(self.clips["episode"])

    @property
    def durations_s(self) -> pd.Series:
        return self.clips["span"].map(lambda span: (span.stop - span.start) / SAMPLE_RATE_HZ)

    def table(self, name: str) -> pd.DataFrame:
        """Its rows for these clips, in their order, with `row` for the clip's index."""
        require(self.corpus, name)
        return self.own_rows(getattr(self.corpus, name))

    def own_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        row = table["clip"].map(pd.Series(self.clips.index, self.clips["clip"]))
        own = table[row.notna()].assign(row=row.dropna().astype("int64"))
        return own.sort_values("row", kind="stable", ignore_index=True)

    def ratings(self, scale: str) -> pd.DataFrame:
        """A row for each clip and a column for each rater."""
        rated = self.table("ratings").query("scale == @scale")
        return rated.pivot_table("value", "row", "rater").reindex(self.clips.index)

    def levels(self, scale: str) -> pd.Series:
        """The raters' median, rounded down, as 1 to 5."""
        median = self.ratings(scale).median(axis=1)
        return (np.floor(median) - self.corpus.lowest_level + 1).clip(1, LEVELS)

    @property
    def fingerprint(self) -> str:
        parts = [fingerprint(self.clips), self.corpus.lowest_level]
        tables = [self.corpus.words, self.corpus.ratings, self.corpus.phones]
        tables.append(self.corpus.timeline and self.corpus.timeline.events)
        tables.append(self.clips[["clip", "text", "severity", "part"]])
        for table in tables:
            if table is not None:
                text = self.own_rows(table).to_csv(index=False, lineterminator="\n")
                parts.append(hashlib.sha256(text.encode()).hexdigest())
        return digest(parts)


def require(corpus: Corpus, table: str) -> None:
    if getattr(corpus, table) is None:
        raise PreblockError(
            f"{corpus.name} has no {LACKS[table]}, which this experiment needs; "
            "choose another corpus=..."
        )
