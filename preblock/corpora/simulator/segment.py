"""A segment of talk, with every spoken word timed and flagged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from preblock.audio import SAMPLE_RATE_HZ, Samples
from preblock.corpora.simulator import grammar, sounds
from preblock.corpora.simulator.espeak import Synthesiser, Voice
from preblock.corpora.words import Said

# The chance of each before a word: of those in all speech, and of those that severity scales.
TYPICAL = {"filler": 0.04, "revision": 0.035, "phrase_rep": 0.015}
STUTTER_LIKE = {"word_rep": 0.025, "sound_rep": 0.03, "block": 0.012, "prolongation": 0.012}
SEVERITIES = {"mild": 0.6, "moderate": 1.5, "severe": 3.0}
EDITING_TERMS = ("", "", "no", "I mean", "sorry")
SENTENCES = 2


class Timed(NamedTuple):
    said: Said
    start_s: float
    end_s: float


class Segment:
    """As in FluencyBank Timestamped, blocks and prolongations are heard but carry no flag."""

    def __init__(
        self, synthesiser: Synthesiser, voice: Voice, severity: str, rng: np.random.Generator
    ) -> None:
        self.words: list[Timed] = []
        self._synthesiser, self._voice, self._rng = synthesiser, voice, rng
        scaled = {kind: rate * SEVERITIES[severity] for kind, rate in STUTTER_LIKE.items()}
        self._rates, self._pieces = TYPICAL | scaled, [sounds.silence(0.1)]

    def perform(self, sentences: Iterator[list[grammar.Word]]) -> Samples:
        rng, kinds = self._rng, [*self._rates, "fluent"]
        chances = [*self._rates.values(), 1 - sum(self._rates.values())]
        for _ in range(SENTENCES):
            sentence = next(sentences)
            texts = [word.text for word in sentence]
            spoken = list(zip(texts, self._say(texts), strict=True))
            for at, (text, sound) in enumerate(spoken):
                kind = str(rng.choice(kinds, p=chances)) if np.any(sound) else "fluent"
                if kind in ("block", "prolongation"):
                    delay = sounds.EVENTS[kind](sound, rng.uniform(0.6, 2.5), rng)
                    sound = np.concatenate([delay, sound])
                elif kind == "revision":
                    self._revise(sentence[at : at + 2], sound)
                elif kind != "fluent":
                    self._hesitate(kind, spoken[at:])
                self._add(text, sound)
            self._pieces.append(sounds.silence(rng.uniform(0.2, 0.5)))
        return sounds.recorded(np.concatenate(self._pieces), rng)

    def _hesitate(self, kind: str, coming: list[tuple[str, Samples]]) -> None:
        rng, (text, sound) = self._rng, coming[0]
        if kind == "filler":
            self._aside([str(rng.choice(["um", "uh"]))], "fp")
        elif kind == "sound_rep":
            for _ in range(rng.integers(1, 5)):
                self._fragment(text, sound, "rp")
        else:
            length, times = (
                (1, rng.integers(1, 4)) if kind == "word_rep" else (rng.integers(2, 4), 1)
            )
            for _ in range(times):
                for word in coming[:length]:
                    self._add(*word, "rp")
                self._pause()

    def _revise(self, coming: list[grammar.Word], sound: Samples) -> None:
        """Say other words in the place of those that are coming, and break off."""
        lead = [coming[0].text] if len(coming) > 1 and coming[1].slot else []
        slot = coming[len(lead)].slot
        if not slot or (wrong := grammar.filling(slot, self._rng))[0] == coming[len(lead)].text:
            return
        if self._rng.random() < 0.25:
            if lead:
                self._add(lead[0], sound, "rv")
            self._fragment(wrong[0], self._say(wrong[:1])[0], "rv")
        else:
            self._aside(lead + wrong, "rv")
        if term := str(self._rng.choice(EDITING_TERMS)):
            self._aside(term.split(), "rv")

    def _fragment(self, text: str, sound: Samples, flag: str) -> None:
        letters = re.match(
            r"[^aeiou]+|." if self._rng.random() < 0.6 else r"[^aeiou]*.", text, re.I
        )
        start = (letters[0] if letters else text)[: max(1, len(text) - 1)]
        self._add(start, sounds.onset(sound, self._rng.uniform(0.08, 0.16)), "pw", flag)
        self._pause()

    def _aside(self, texts: list[str], flag: str) -> None:
        for text, sound in zip(texts, self._say(texts), strict=True):
            self._add(text, sound, flag)
        self._pause()

    def _say(self, texts: list[str]) -> list[Samples]:
        return self._synthesiser.say(texts, self._voice)

    def _pause(self) -> None:
        self._pieces.append(sounds.silence(self._rng.uniform(0.06, 0.25)))

    def _add(self, text: str, sound: Samples, *flags: str) -> None:
        start = sum(map(len, self._pieces))
        times_s = start / SAMPLE_RATE_HZ, (start + len(sound)) / SAMPLE_RATE_HZ
        self.words.append(Timed(Said(text.lower()).flagged(*flags), *times_s))
        self._pieces.append(sound)
