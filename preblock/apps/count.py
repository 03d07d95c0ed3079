"""`preblock count`: disfluency counts from CHAT transcripts, after CLAN's FLUCALC."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from preblock.console import print_table, say_error
from preblock.corpora import chat, lexicon
from preblock.corpora.chat_codes import Reading, read_tier
from preblock.corpora.sheets import read_text
from preblock.errors import PreblockError
from preblock.files import expand

STUTTER_LIKE = ("prolongation", "broken_word", "block", "part_word_rep", "one_syllable_word_rep")
TYPICAL = ("phrase_rep", "revision", "fragment", "filled_pause", "pause")
COUNTS = (*STUTTER_LIKE, "stutter_like", *TYPICAL, "typical", "word_rep")
UNITS = ("part_word_rep_units", "one_syllable_word_rep_units")


def count_all(given: Sequence[Path], as_json: bool) -> int:
    """Count and print. A bad file is named and the rest are done; returns how many were bad."""
    results, bad = [], 0
    for path in expand(given, "CHAT", ".cha"):
        try:
            results += count_file(path)
        except (PreblockError, OSError) as error:
            say_error(error)
            bad += 1
    if as_json:
        print(json.dumps(results, indent=2))
    else:
        for result in results:
            _print(result)
    return bad


def count_file(path: Path) -> list[dict[str, Any]]:
    text, by_speaker = read_text(path), defaultdict(list)
    parsed = chat.parse(path, text)
    for utterance in parsed.utterances():
        if utterance.participant and utterance.tiers:
            tier = utterance.tiers[utterance.participant]
            with chat.located(path, text, tier):
                by_speaker[utterance.participant].append(read_tier(tier))
    return [
        {"file": str(path), "speaker": speaker} | _totals(readings)
        for speaker, readings in by_speaker.items()
    ]


def syllables(word: str) -> int:
    """From the CMU dictionary of English; for other words, groups of vowels."""
    if len(parts := re.split(r"[+_-]", word)) > 1:
        return sum(syllables(part) for part in parts if part)
    if ways := lexicon.entries().get(word):
        return len(re.findall(r"\d", ways[0]))
    return max(1, len(re.findall("[aeiouyà-æè-ïò-öù-ü]+", word)))


def _totals(readings: list[Reading]) -> dict[str, Any]:
    counts, words = Counter[str](), [word for reading in readings for word in reading.words]
    for reading in readings:
        counts.update(reading.codes)
        for word, units in reading.repeated:
            counts["word_rep"] += 1
            if syllables(word) == 1:
                counts.update(one_syllable_word_rep=1, one_syllable_word_rep_units=units)
    counts["stutter_like"] = sum(counts[name] for name in STUTTER_LIKE)
    counts["typical"] = sum(counts[name] for name in TYPICAL)
    spoken = sum(map(syllables, words))
    weighted = sum(counts[name] for name in UNITS) + 2 * (counts["prolongation"] + counts["block"])
    return {
        "utterances": len(readings),
        "words": len(words),
        "syllables": spoken,
        **{name: counts[name] for name in (*COUNTS, *UNITS)},
        "percent_of_words": {name: _percent(counts[name], len(words)) for name in COUNTS},
        "percent_of_syllables": {name: _percent(counts[name], spoken) for name in COUNTS},
        "weighted_sld": _percent(weighted, spoken),
    }


def _percent(count: int, total: int) -> float | None:
    return round(100 * count / total, 2) if total else None


def _print(result: dict[str, Any]) -> None:
    def shown(percent: float | None) -> str:
        return "undefined" if percent is None else f"{percent:.1f}"

    title = (
        f"{result['file']}, {result['speaker']}: {result['words']:,} words, "
        f"{result['syllables']:,} syllables, weighted SLD {shown(result['weighted_sld'])}"
    )
    rows = [
        [
            ("  " if name in (*STUTTER_LIKE, *TYPICAL) else "all ") + name.replace("_", " "),
            result[name],
            *(shown(result[f"percent_of_{unit}"][name]) for unit in ("words", "syllables")),
        ]
        for name in COUNTS
    ]
    print_table(title, ["", "count", "% of words", "% of syllables"], rows)
