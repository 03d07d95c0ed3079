"""speechocean762: English read aloud by learners, rated by experts. It has no stuttering labels."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from preblock.corpora.corpus import Corpus, audio_by_stem, clips_table, folder
from preblock.corpora.lexicon import unstressed
from preblock.corpora.sheets import read_text
from preblock.corpora.words import words_table
from preblock.errors import PreblockError, one_line

NAME = "speechocean762"
PARTS = ("train", "test")  # they share no speaker
SCORE_FILES = ("scores-detail.json", "scores.json")  # with each rater's scores, and without
SCALES = {"fluency": "fluency", "pronunciation": "accuracy"}
LOWEST_LEVEL = 5
TWO_PHONES = re.compile(r"(TS|DZ|TR|DR|AR|IR|UR)\d?")  # single symbols in the first edition
PHONE_MARKS = {"(": 0.0, "{": 1.0}  # wrong or missing, and accented; otherwise 2
PHONE_COLUMNS = ["clip", "word_number", "word", "phone", "word_rating", "phone_rating"]


def read(root: str | Path) -> Corpus:
    root = folder(root)
    sound = read_unrated(root, *PARTS).clips
    texts = {k: v for part in PARTS for k, v in kaldi_list(root / part / "text").items()}
    clips = sound.assign(text=sound["clip"].map(texts).astype("str").str.lower())
    candidates = [place / name for name in SCORE_FILES for place in (root / "resource", root)]
    path = next((path for path in candidates if path.exists()), candidates[0])
    canonical = kaldi_list(root / "resource" / "text-phone")
    try:
        every = json.loads(read_text(path), parse_constant=int)  # which refuses NaN and Infinity
        scores = {clip: every[clip] for clip in clips["clip"]}
        ratings = pd.DataFrame(_ratings(scores), columns=["clip", "scale", "rater", "value"])
        phones = pd.DataFrame(_phones(scores, canonical), columns=PHONE_COLUMNS)
    except KeyError as error:
        raise PreblockError(f"{path} or text-phone has no entry {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise PreblockError(f"{path}: not speechocean762's scores ({one_line(error)})") from error
    words = words_table(clips.assign(word=clips["text"].str.split()).explode("word"))
    return Corpus(
        NAME, root, clips, words=words, ratings=ratings, phones=phones, lowest_level=LOWEST_LEVEL
    )


def read_unrated(root: str | Path, *parts: str) -> Corpus:
    """Only who spoke, and the audio."""
    root = folder(root)
    rows = pd.DataFrame(
        {"clip": clip, "episode": clip, "speaker": speaker, "part": part, "show": NAME}
        for part in parts
        for clip, speaker in kaldi_list(root / part / "utt2spk").items()
    ).reindex(columns=["clip", "episode", "speaker", "part", "show"])
    files = rows["clip"].astype("str").str.lower().map(audio_by_stem(root))
    return Corpus(NAME, root, clips_table(rows.assign(file=files)))


def kaldi_list(path: Path) -> dict[str, str]:
    entries = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        match line.split(maxsplit=1):
            case [name, value]:
                entries[name] = value.strip()
            case [_]:
                raise PreblockError(f"{path}, line {number}: expected an id and then its value")
    return entries


def _ratings(scores: dict[str, Any]) -> Iterator[tuple[str, str, str, float]]:
    for clip, found in scores.items():
        for scale, key in SCALES.items():
            for rater, value in enumerate(_listed(found[key])):
                yield clip, scale, str(rater), float(value)


def _phones(scores: dict[str, Any], canonical: dict[str, str]) -> Iterator[tuple[Any, ...]]:
    for clip, found in scores.items():
        for number, word in enumerate(found["words"]):
            phones = [
                unstressed(each.split("_")[0]) for each in canonical[f"{clip}.{number}"].split()
            ]
            if "phones-accuracy" in word:
                by_rater = [word["phones-accuracy"]]
            else:
                by_rater = [phone_scores(marked) for marked in _listed(word["phones"])]
            # Where the first edition has other phones than text-phone, its marks are left out.
            fitting = [each for each in by_rater if len(each) == len(phones)]
            means = map(fmean, zip(*fitting, strict=True)) if fitting else [np.nan] * len(phones)
            text, rating = word["text"].lower(), fmean(_listed(word["accuracy"]))
            for phone, mean in zip(phones, means, strict=True):
                yield clip, number, text, phone, rating, mean


def phone_scores(marked: str) -> list[float]:
    """From 0 to 2 for each phone that should be there. Inserted ones, in [ ], have no score."""
    scores, current = [], 2.0
    for token in re.findall(r"[(){}]|\w+", re.sub(r"\[.*?\]", " ", marked)):
        if token in "(){}":
            current = PHONE_MARKS.get(token, 2.0)
        else:
            scores += [current] * (2 if TWO_PHONES.fullmatch(token) else 1)
    return scores


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
