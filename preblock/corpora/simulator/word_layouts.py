"""Write simulated speech as FluencyBank Timestamped ships, or as an aligner leaves it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
from praatio import textgrid

from preblock import audio
from preblock.corpora import timestamped
from preblock.corpora.simulator import cast, grammar, sounds
from preblock.corpora.simulator.dials import Dials
from preblock.corpora.simulator.espeak import Synthesiser, Voice
from preblock.corpora.simulator.segment import SEVERITIES, Segment
from preblock.files import write_csv
from preblock.labels import FLAGS

# espeak-ng's American English in ARPAbet. Longer symbols come first.
PAIRS = """
    tʃ=CH dʒ=JH aɪ=AY aʊ=AW eɪ=EY oʊ=OW ɔɪ=OY p=P b=B t=T ɾ=T ʔ=T d=D k=K ɡ=G f=F v=V θ=TH ð=DH
    s=S z=Z ʃ=SH ʒ=ZH h=HH m=M n=N ŋ=NG l=L ɹ=R r=R w=W j=Y i=IY ɪ=IH ᵻ=IH ɛ=EH æ=AE ɑ=AA
    ɔ=AO o=AO ʊ=UH u=UW ʌ=AH ə=AH ɐ=AH ɜ=ER ɚ=ER
"""
ARPABET = dict(pair.split("=") for pair in PAIRS.split())


def write_timestamped(root: Path, dials: Dials) -> None:
    rng, synthesiser = np.random.default_rng(dials.seed), Synthesiser()
    sentences = grammar.sentences(rng)
    metadata: list[Sequence[object]] = [[*timestamped.SEGMENT_COLUMNS, "verbatim", "intended"]]
    speakers = [["speaker", "severity"]]
    for (speaker, voice), severity in zip(_speakers(dials, rng), cycle(SEVERITIES)):
        speakers.append([speaker, severity])
        now_s = 0.0
        for number in range(dials.clips_per_episode):
            name, segment = f"{speaker}_{number:03}", Segment(synthesiser, voice, severity, rng)
            audio.write_wav(root / "audio" / f"{name}.wav", [sound := segment.perform(sentences)])
            rows = [
                [at, name, start_s, end_s, said.word, *(int(flag in said.flags) for flag in FLAGS)]
                for at, (said, start_s, end_s) in enumerate(segment.words)
            ]
            write_csv(
                root / "words" / f"{name}.csv", [["", "segid", *timestamped.WORD_COLUMNS], *rows]
            )
            verbatim = " ".join(each.said.word for each in segment.words)
            intended = " ".join(each.said.word for each in segment.words if not each.said.flags)
            start_s, now_s = now_s, now_s + len(sound) / audio.SAMPLE_RATE_HZ
            metadata.append([name, start_s, now_s, verbatim, intended])
    write_csv(root / "metadata.csv", metadata)
    write_csv(root / timestamped.SPEAKERS_FILE, speakers)


def write_textgrids(root: Path, dials: Dials) -> None:
    """Fluent American English, with the times at which the synthesiser began each phone."""
    rng, synthesiser = np.random.default_rng(dials.seed), Synthesiser(timed_phones=True)
    sentences, margin = grammar.sentences(rng), sounds.silence(0.2)
    for speaker, voice in _speakers(dials, rng):
        american = replace(voice, name=re.sub(r".*\+", "en-US+", voice.name))
        for number in range(dials.clips_per_episode):
            texts = [word.text for word in next(sentences)]
            pieces = [margin, *synthesiser.say(texts, american), margin]
            edges_s = np.cumsum([len(piece) for piece in pieces]) / audio.SAMPLE_RATE_HZ
            tiers = {
                "words": zip(edges_s, edges_s[1:], texts, strict=False),
                "phones": _phones(synthesiser.phones, edges_s[0], edges_s[-2]),
            }
            grid, path = textgrid.Textgrid(), root / speaker / f"{speaker}_{number:03}.wav"
            for name, entries in tiers.items():
                lasting = [each for each in entries if each[1] > each[0]]
                grid.addTier(textgrid.IntervalTier(name, lasting, 0, edges_s[-1]))
            audio.write_wav(path, [sounds.recorded(np.concatenate(pieces), rng)])
            grid.save(str(path.with_suffix(".TextGrid")), "long_textgrid", True)


def _speakers(dials: Dials, rng: np.random.Generator) -> Iterator[tuple[str, Voice]]:
    for index, voice in zip(range(dials.episodes), cast.voices(rng), strict=False):
        yield f"seed{dials.seed}voice{index}", voice


def _phones(
    starts_ms: list[tuple[int, str]], first_s: float, last_s: float
) -> Iterator[tuple[float, float, str]]:
    """A symbol that stands for two phones is shared evenly between them."""
    times_s = [min(last_s, first_s + start_ms / 1000) for start_ms, _ in starts_ms] + [last_s]
    for (start_s, end_s), (_, symbol) in zip(pairwise(times_s), starts_ms, strict=True):
        phones = [ARPABET[each] for each in re.findall("|".join(ARPABET), symbol)]
        edges_s = np.linspace(start_s, end_s, len(phones) + 1)
        yield from zip(edges_s, edges_s[1:], phones, strict=False)
