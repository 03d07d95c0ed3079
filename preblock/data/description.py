"""What a corpus holds, for `preblock describe`."""

from typing import Any

import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ
from preblock.console import print_table
from preblock.corpora.audit import audit, broken_promises, count_audio
from preblock.corpora.corpus import Corpus
from preblock.corpora.words import is_disfluent
from preblock.data import pairing
from preblock.labels import FLAGS, TYPES

POSITIONS = ("follows", "overlaps", "precedes")
LISTED_PROBLEMS = 5


def describe(corpus: Corpus) -> dict[str, Any]:
    """Counts are of label rows, with audio or without, unless their name says otherwise."""
    clips = audit(corpus)
    return {
        "corpus": corpus.name,
        "simulated": corpus.simulated,
        "clips": len(clips),
        "clips_with_audio": count_audio(clips)["ok"],
        "audio": count_audio(clips),
        "episodes": clips["episode"].nunique(),
        "shows": clips["show"].nunique(),
        "speakers": clips["speaker"].nunique() or None,
        "events": int(clips["event"].sum()),
        "rates": clips[["event", *TYPES]].mean().dropna().to_dict(),
        "pairs": {rule: _pairs(pairing.pair(clips, rule)) for rule in pairing.RULES},
        "missing_audio": broken_promises(clips),
        **_words(corpus, clips),
        **_ratings(corpus),
    }


def print_description(found: dict[str, Any]) -> None:
    kind = " (simulated speech)" if found["simulated"] else ""
    print(f"{found['corpus']}{kind}: {found['clips']:,} clips from {found['episodes']:,} episodes")
    print("Audio: " + ", ".join(f"{count:,} {status}" for status, count in found["audio"].items()))
    for problem in found["missing_audio"][:LISTED_PROBLEMS]:
        print(problem)
    if found["rates"]:
        _print_labels(found)
    if rates := found.get("word_rates"):
        rows = [
            [
                FLAGS.get(name, name),
                f"{each['count']:,}",
                f"{each['per_100_words']:.2f}",
                "" if each["per_second"] is None else f"{each['per_second']:.3f}",
            ]
            for name, each in rates.items()
        ]
        print_table(f"{found['words']:,} words", ["", "words", "per 100 words", "per second"], rows)
    if ratings := found.get("ratings"):
        rows = [[scale, *each.values()] for scale, each in ratings.items()]
        print_table("Ratings", ["", "clips", "raters", "mean"], rows)


def _words(corpus: Corpus, clips: pd.DataFrame) -> dict[str, Any]:
    """A clip lasts as its audio does, else as its times say, else to the end of its last word."""
    if (words := corpus.words) is None or words.empty:
        return {}
    heard = clips["span"].map(lambda span: span.stop - span.start if span else None).astype(float)
    given = (clips["stop"] - clips["start"]).where(lambda samples: samples > 0)
    seconds = (heard.fillna(given) / SAMPLE_RATE_HZ).fillna(
        clips["clip"].map(words.groupby("clip")["end_s"].max())
    )
    marks = {flag: words[flag] == 1 for flag in FLAGS if words[flag].notna().any()}
    marks |= {"any": is_disfluent(words)} if marks else {}
    timed = words["clip"].isin(clips["clip"][seconds.notna()])
    rates = {
        name: {
            "count": int(marked.sum()),
            "per_100_words": 100 * marked.mean(),
            "per_second": marked[timed].sum() / seconds.sum() if seconds.sum() else None,
        }
        for name, marked in marks.items()
    }
    return {"words": len(words), "word_rates": rates}


def _ratings(corpus: Corpus) -> dict[str, Any]:
    if corpus.ratings is None:
        return {}
    counts = {
        "clips": ("clip", "nunique"),
        "raters": ("rater", "nunique"),
        "mean": ("value", "mean"),
    }
    return {"ratings": corpus.ratings.groupby("scale").agg(**counts).round(2).to_dict("index")}


def _print_labels(found: dict[str, Any]) -> None:
    rates = found["rates"].items()
    rows = [[name, f"{round(rate * found['clips']):,}", f"{rate:.1%}"] for name, rate in rates]
    print_table("Labels", ["", "clips", "share"], rows)
    rules = found["pairs"].values()
    if not any(each["total"] for each in rules):
        return
    counts = ("total", "positive", "with_audio", *POSITIONS)
    titles = (
        "pairs",
        "positive",
        "input has audio",
        *(f"target {each} input" for each in POSITIONS),
    )
    rows = [
        [title, *(f"{each[key]:,}" for each in rules)]
        for title, key in zip(titles, counts, strict=True)
    ]
    for key in ("p10", "median", "p90"):
        rows.append(
            [f"gap, {key}", *(f"{e['gap_s'][key]:.2f} s" if e["total"] else "" for e in rules)]
        )
    print_table("Pairs", ["", *found["pairs"]], rows)


def _pairs(clips: pd.DataFrame) -> dict[str, Any]:
    pairs = clips[clips["target"] != pairing.NONE]
    quantiles = {"p10": 0.1, "median": 0.5, "p90": 0.9} if len(pairs) else {}
    return {
        "total": len(pairs),
        "positive": int(pairs["preblock"].sum()),
        "with_audio": int((pairs["audio"] == "ok").sum()),
        **{each: int((pairs["target_position"] == each).sum()) for each in POSITIONS},
        "gap_s": {name: pairs["gap_s"].quantile(share) for name, share in quantiles.items()},
    }
