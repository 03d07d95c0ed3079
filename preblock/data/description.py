"""What a corpus holds, for `preblock describe`."""

from typing import Any

import pandas as pd

from preblock.console import print_table
from preblock.corpora.audit import audit, count_audio
from preblock.corpora.corpus import Corpus
from preblock.data import pairing
from preblock.labels import TYPES

POSITIONS = ("follows", "overlaps", "precedes")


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
    }


def print_description(found: dict[str, Any]) -> None:
    kind = " (simulated speech)" if found["simulated"] else ""
    print(f"{found['corpus']}{kind}: {found['clips']:,} clips from {found['episodes']:,} episodes")
    print("Audio: " + ", ".join(f"{count:,} {status}" for status, count in found["audio"].items()))
    rates = found["rates"].items()
    rows = [[name, f"{round(rate * found['clips']):,}", f"{rate:.1%}"] for name, rate in rates]
    print_table("Labels", ["", "clips", "share"], rows)
    rules = found["pairs"].values()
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
