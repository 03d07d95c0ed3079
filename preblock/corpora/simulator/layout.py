"""Write a simulated corpus in SEP-28k's layout, so that the real reader reads it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from preblock import audio
from preblock.console import track
from preblock.corpora import sep28k
from preblock.corpora.simulator import WORDS_FILE, cast
from preblock.corpora.simulator.dials import Dials
from preblock.corpora.simulator.episode import Episode, Speaker
from preblock.corpora.simulator.espeak import Synthesiser, Voice
from preblock.files import write_csv

SHOWS = ("SimulatedA", "SimulatedB", "SimulatedC", "SimulatedD")


def write(root: Path, dials: Dials) -> None:
    rng = np.random.default_rng(dials.seed)
    synthesiser, voices, sentences = Synthesiser(), cast.voices(rng), cast.sentences(rng)
    labels: list[Sequence[object]] = [
        [*sep28k.PLACE_COLUMNS, *sep28k.VOTE_COLUMNS.values(), "Speaker"]
    ]
    words: list[Sequence[object]] = [["Show", "EpId", "Start", "Stop", "Speaker", "Kind", "Text"]]
    for index in track(range(dials.episodes), "Simulating"):
        episode_id, show = index // len(SHOWS), SHOWS[index % len(SHOWS)]
        episode = Episode(synthesiser, sentences, rng)
        sound = episode.perform(_speakers(index, voices, dials, rng), dials)
        audio.write_wav(root / "wavs" / show / f"{episode_id}.wav", [sound])
        words += [[show, episode_id, *stretch] for stretch in episode.said]
        for number, clip in enumerate(episode.clips):
            path = sep28k.clip_path(root, show, str(episode_id), number)
            audio.write_wav(path, [sound[clip.start : clip.stop]])
            kinds = {said.kind for said in episode.said if clip.start <= said.start < clip.stop}
            votes = [sep28k.ANNOTATORS * (kind in kinds) for kind in sep28k.VOTE_COLUMNS]
            labels.append([show, episode_id, number, clip.start, clip.stop, *votes, clip.speaker])
    write_csv(root / sep28k.LABEL_FILES["sep28k"], labels)
    write_csv(root / WORDS_FILE, words)


def _speakers(
    index: int, voices: Iterator[Voice], dials: Dials, rng: np.random.Generator
) -> list[Speaker]:
    """Two speakers lie on either side of the mean rate, as a host and a guest often do."""
    offset = dials.rate_spread * rng.uniform(-1, 1)
    rates = [dials.event_rate * (1 + side * offset) for side in (1, -1)]
    return [
        Speaker(f"voice{index}{letter}", next(voices), rate)
        for letter, rate in zip("ab"[: dials.speakers_per_episode], rates, strict=False)
    ]
