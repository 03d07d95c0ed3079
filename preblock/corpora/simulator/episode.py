"""One continuous episode, with the times of its words, disfluencies and clips."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from preblock.audio import WINDOW_SAMPLES, Samples
from preblock.corpora.simulator import cast, sounds
from preblock.corpora.simulator.dials import Dials
from preblock.corpora.simulator.espeak import Synthesiser, Voice
from preblock.corpora.simulator.sounds import samples_in
from preblock.labels import EVENT_TYPES

TURN_CLIPS = 8
MAX_CLIP_GAP_S = 0.7
OTHER_RATES = {"word_rep": 0.12, "interjection": 0.2, "revision": 0.06}  # a clip


@dataclass(frozen=True)
class Speaker:
    name: str
    voice: Voice
    event_rate: float


class Stretch(NamedTuple):
    """Samples `start` to `stop` of the episode: a clip, a word or a disfluency."""

    start: int
    stop: int
    speaker: str
    kind: str
    text: str = ""


class Episode:
    """Speaks clip after clip without a break.

    Whether a clip holds an event is drawn afresh from its speaker's rate, and the event ends
    inside the clip. So nothing foretells an event but that rate and a planted precursor.
    """

    def __init__(
        self,
        synthesiser: Synthesiser,
        sentences: Iterator[list[str]],
        rng: np.random.Generator,
    ) -> None:
        self.clips: list[Stretch] = []
        self.said: list[Stretch] = []
        self._synthesiser, self._sentences, self._rng = synthesiser, sentences, rng
        self._pieces: list[Samples] = []
        self._now = 0
        self._words: deque[tuple[str, Samples]] = deque()

    def perform(self, speakers: list[Speaker], dials: Dials) -> Samples:
        rng, stop = self._rng, 0
        for number in range(dials.clips_per_episode):
            speaker = speakers[number // TURN_CLIPS % len(speakers)]
            if self.clips and speaker.name != self.clips[-1].speaker:
                self._words.clear()
            start = stop + samples_in(rng.uniform(0, MAX_CLIP_GAP_S))
            stop = start + WINDOW_SAMPLES
            self.clips.append(Stretch(start, stop, speaker.name, "clip"))
            if rng.random() < speaker.event_rate:
                self._speak_until(start + samples_in(rng.uniform(0.1, 0.7)), speaker)
                self._stutter(str(rng.choice(EVENT_TYPES)), speaker, stop)
            for kind, rate in OTHER_RATES.items():
                if rng.random() < rate:
                    self._speak_until(start + samples_in(rng.uniform(0.1, 2.0)), speaker)
                    self._hesitate(kind, speaker, stop)
            self._speak_until(stop, speaker)
        speech = np.concatenate(self._pieces)
        for stretch in self.said:
            if stretch.kind in EVENT_TYPES:
                start = stretch.start - samples_in(dials.precursor_lead_s)
                sounds.add_precursor(speech, start, dials.precursor_strength)
        return sounds.recorded(speech, rng)

    def _speak_until(self, sample: int, speaker: Speaker) -> None:
        while self._now < sample:
            self._next_word(speaker)
            self._add(*self._words.popleft(), "word", speaker)
            if not self._words:
                self._append(sounds.silence(self._rng.uniform(0.1, 0.3)))

    def _next_word(self, speaker: Speaker) -> tuple[str, Samples]:
        if not self._words:
            words = next(self._sentences)
            spoken = zip(words, self._say(words, speaker), strict=True)
            self._words.extend((text, sound) for text, sound in spoken if len(sound))
        return self._words[0]

    def _stutter(self, kind: str, speaker: Speaker, deadline: int) -> None:
        text, word = self._next_word(speaker)
        sound = sounds.EVENTS[kind](word, self._rng.uniform(0.9, 1.4), self._rng)
        self._add(text, sound[: deadline - self._now], kind, speaker)
        self._speak_until(self._now + 1, speaker)

    def _hesitate(self, kind: str, speaker: Speaker, deadline: int) -> None:
        if kind == "word_rep":
            text, sound = self._next_word(speaker)
        else:
            filler = [str(self._rng.choice(["um", "uh"]))]
            words = filler if kind == "interjection" else cast.false_start(self._rng)
            text, sound = " ".join(words), np.concatenate(self._say(words, speaker))
        if self._now + len(sound) < deadline:
            self._add(text, sound, kind, speaker)
            self._append(sounds.silence(0.08))

    def _say(self, words: list[str], speaker: Speaker) -> list[Samples]:
        return self._synthesiser.say(words, speaker.voice)

    def _add(self, text: str, sound: Samples, kind: str, speaker: Speaker) -> None:
        self.said.append(Stretch(self._now, self._now + len(sound), speaker.name, kind, text))
        self._append(sound)

    def _append(self, sound: Samples) -> None:
        self._pieces.append(sound)
        self._now += len(sound)
