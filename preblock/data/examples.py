"""A corpus made ready to train on: audited, paired, split and checked."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S
from preblock.corpora.audit import audit, broken_promises, count_audio
from preblock.corpora.corpus import Corpus
from preblock.data import pairing, splits
from preblock.data.splits import PARTS, Fold
from preblock.errors import PreblockError
from preblock.labels import SHARES

MAX_CLIP_S = WINDOW_S + 0.25  # encoders add a little padding
LABEL_COLUMNS = [*SHARES, *SHARES.values()]
PART_NAMES = {"train": "training", "val": "validation", "test": "test"}


@dataclass(frozen=True)
class Examples:
    corpus: Corpus
    clips: pd.DataFrame  # every label row; `usable` marks those that a model sees
    pairing: str
    folds: list[Fold]
    fingerprint: str

    def rows(self, episodes: list[str]) -> pd.DataFrame:
        return self.clips[self.clips["usable"] & self.clips["episode"].isin(episodes)]

    def require_both_classes(self, labels: list[str]) -> None:
        """Folds' tests are pooled, so only together do they need both."""
        tested = [episode for fold in self.folds for episode in fold.test]
        checks = [("test", tested)] + [
            (part, getattr(fold, part)) for fold in self.folds for part in PARTS[:2]
        ]
        for part, episodes in checks:
            for label in labels:
                values = self.rows(episodes)[label].dropna()
                if values.nunique() < 2:
                    raise PreblockError(
                        f"the {PART_NAMES[part]} split has {values.sum():.0f} positive and "
                        f"{(values == 0).sum()} negative rows for {label}, and needs both; "
                        "add audio, or try another split or split.seed"
                    )


def prepare(
    corpus: Corpus,
    rule: str,
    split: Callable[[pd.DataFrame], list[Fold]],
    shuffle_labels: bool = False,
) -> Examples:
    clips = audit_some_audio(corpus)
    require_no_longer(clips, MAX_CLIP_S, "training needs clips of 3 s; use `preblock evaluate`")
    if shuffle_labels:
        clips[LABEL_COLUMNS] = np.random.default_rng(0).permutation(clips[LABEL_COLUMNS].to_numpy())
    group = clips["episode"] if corpus.splits_by_episode else splits.groups(clips)
    clips = pairing.pair(clips, rule).assign(group=group)
    paired = clips["target"] != pairing.NONE
    clips["usable"] = (clips["audio"] == "ok") & (paired | (rule != "paper"))
    audible = set(clips["episode"][clips["usable"]])
    folds = split(clips)
    folds = [fold for fold in folds if audible.intersection(fold.test)] or folds
    return Examples(corpus, clips, rule, folds, fingerprint(clips))


def audit_some_audio(corpus: Corpus, promised_too: bool = False) -> pd.DataFrame:
    clips = audit(corpus)
    if promised_too and (broken := broken_promises(clips)):
        others = f", as is that of {len(broken) - 1:,} more" if len(broken) > 1 else ""
        raise PreblockError(broken[0] + others)
    if not (counts := count_audio(clips)).pop("ok"):
        found = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
        raise PreblockError(
            f"{corpus.root}: no clip has audio ({found}); "
            "put the audio in this folder, or get it with `preblock download`"
        )
    return clips


def require_no_longer(clips: pd.DataFrame, limit_s: float, remedy: str) -> None:
    for name, span in zip(clips["clip"], clips["span"], strict=True):
        if span and (length_s := (span.stop - span.start) / SAMPLE_RATE_HZ) > limit_s:
            raise PreblockError(f"{name} is {length_s:.1f} s long, but {remedy}")


def fingerprint(clips: pd.DataFrame) -> str:
    """Equal for the same labels and sound, wherever the files lie and whatever their format."""
    content = clips[["clip", "episode", "speaker", "start", "stop", *LABEL_COLUMNS]].assign(
        sound=[span.digest if span else "" for span in clips["span"]],
        has_recording=clips["recording"].notna(),
    )
    return hashlib.sha256(content.to_csv(index=False, lineterminator="\n").encode()).hexdigest()[
        :16
    ]
