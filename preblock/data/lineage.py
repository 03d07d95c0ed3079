"""What a model has learned from, and the one rule for which other rows it has thereby heard."""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pandas as pd

from preblock.corpora.corpus import Corpus
from preblock.corpora.sep28k import LABEL_FILES
from preblock.data.dataset import Dataset
from preblock.files import digest

WHOLE = (0, sys.maxsize)
OWN_RECORDINGS = ("manifest", "annotated")  # a user calls a person the same in both

Stretch = tuple[str, int, int]  # its source, and samples into that


@dataclass(frozen=True)
class Lineage:
    """Speakers and sources are kept as digests, so a checkpoint names nobody."""

    corpora: list[str] = field(default_factory=list)
    clips: int = 0  # in its largest training set
    simulated: bool = False
    restricted: bool = False
    speakers: list[str] = field(default_factory=list)
    sound: dict[str, list[int]] = field(default_factory=dict)  # by source: start, stop, start, ...

    @classmethod
    def of(cls, dataset: Dataset) -> Lineage:
        corpus = dataset.corpus
        speakers = sorted(set(_speakers(dataset, corpus).dropna()))
        sound = _merged(stretch for _, stretch in _stretches(dataset))
        return cls(
            [corpus.name], len(dataset), corpus.simulated, corpus.restricted, speakers, sound
        )

    @classmethod
    def from_version_1(cls, heard: list[str], episodes: list[str], **kept: Any) -> Lineage:
        """It named clips and public episodes, which were never divided between parts."""
        public = [name for name in kept["corpora"] if name in LABEL_FILES]
        sources = [each.partition(":")[0] for each in heard]
        sources += [digest([name, episode]) for name in public for episode in episodes]
        return cls(clips=len(heard), sound=_merged((each, *WHOLE) for each in sources), **kept)

    def __or__(self, other: Lineage) -> Lineage:
        return Lineage(
            sorted({*self.corpora, *other.corpora}),
            max(self.clips, other.clips),
            self.simulated or other.simulated,
            self.restricted or other.restricted,
            sorted({*self.speakers, *other.speakers}),
            _merged(
                (source, start, stop)
                for source, edges in (*self.sound.items(), *other.sound.items())
                for start, stop in zip(edges[::2], edges[1::2], strict=True)
            ),
        )

    def shares_sound(self, dataset: Dataset) -> pd.Series:
        """For each row, whether any stretch of it was heard."""
        rows = [row for row, stretch in _stretches(dataset) if self._overlaps(*stretch)]
        return pd.Series(dataset.clips.index.isin(rows), dataset.clips.index)

    def has_heard(self, dataset: Dataset, named_as: Corpus | None = None) -> pd.Series:
        """For each row, whether its sound or its speaker was heard.

        A speaker is known by name, or by sound that both share. Names mean the same within one
        kind of corpus; `named_as` says that the dataset names people as that corpus does.
        """
        by_name = _speakers(dataset, named_as or dataset.corpus).isin(self.speakers)
        return (by_name | self.shares_sound(dataset)).groupby(dataset.speakers).transform("any")

    def _overlaps(self, source: str, start: int, stop: int) -> bool:
        edges = self.sound.get(source, [])
        passed = bisect_right(edges, start)
        return passed % 2 == 1 or (passed < len(edges) and edges[passed] < stop)


def _speakers(dataset: Dataset, corpus: Corpus) -> pd.Series:
    kind = "own" if corpus.name in OWN_RECORDINGS else corpus.name
    kind = "fluencybank" if corpus.restricted else kind
    # A CHAT speaker is cohort/person/role.
    names = dataset.clips["speaker"].str.casefold()
    names = names.str.replace(r"^[^/]+/([^/]+)/\w+$", r"\1", regex=True)
    return names.map(cache(lambda name: digest([kind, name])), na_action="ignore")


def _stretches(dataset: Dataset) -> Iterator[tuple[int, Stretch]]:
    """Each row's place in its audio file, known by its sound, and in its episode, known by name.

    A clip of an episode with one voice stands for all of it. A public corpus's episodes are the
    same in every download, though their sound may differ.
    """
    corpus, clips = dataset.corpus, dataset.clips
    is_public = corpus.name in LABEL_FILES and not corpus.simulated
    scope = corpus.name if is_public else str(corpus.root)
    voices = dataset.all_clips.groupby("episode")["speaker"].nunique().to_dict()
    sources = {episode: digest([scope, episode]) for episode in voices}
    for row, episode, start, stop, span in clips[["episode", "start", "stop", "span"]].itertuples():
        places = [(sources[episode], start, stop)]
        if span:
            places.append((span.digest.partition(":")[0], span.start, span.stop))
        for source, first, end in places:
            if voices[episode] < 2:
                first, end = WHOLE
            if end > first:
                yield row, (source, first, end)


def _merged(stretches: Iterable[Stretch]) -> dict[str, list[int]]:
    by_source = defaultdict[str, list[int]](list)
    for source, start, stop in sorted(set(stretches)):
        edges = by_source[source]
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], int(stop))
        else:
            edges += [int(start), int(stop)]
    return dict(by_source)
