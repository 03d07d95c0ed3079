"""Which episodes train, validate and test. Made from the labels alone, with a seed of its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from preblock.errors import PreblockError
from preblock.files import digest

PARTS = ("train", "val", "test")
STRATA = 4


@dataclass(frozen=True)
class Fold:
    """Episodes by part."""

    name: str
    train: list[str]
    val: list[str]
    test: list[str]


def groups(clips: pd.DataFrame) -> pd.Series:
    """The unit that is split and resampled: an episode, joined to all that share a speaker."""
    episode, episodes = pd.factorize(clips["episode"])
    speaker, speakers = pd.factorize(clips["speaker"])
    known, size = speaker >= 0, len(episodes) + len(speakers)
    links = (np.ones(known.sum()), (episode[known], len(episodes) + speaker[known]))
    _, component = connected_components(coo_array(links, shape=(size, size)), directed=False)
    return clips["episode"].groupby(component[episode]).transform("first")


def by_episode(clips: pd.DataFrame, seed: int, val_share: float, test_share: float) -> list[Fold]:
    """The paper's split: one fold, stratified by event-rate quartile."""
    shares = {"train": 1 - val_share - test_share, "val": val_share, "test": test_share}
    return [_fold("holdout", clips, _deal(clips, shares, seed))]


def k_fold(clips: pd.DataFrame, seed: int, folds: int, val_share: float) -> list[Fold]:
    """Every episode is tested once, and each fold has validation episodes of its own."""
    if not 2 <= folds <= clips["group"].nunique():
        raise PreblockError(f"split.folds is {folds}; it must be from 2 to the number of episodes")
    names = [f"fold{number}" for number in range(folds)]
    home = clips["group"].map(_deal(clips, dict.fromkeys(names, 1 / folds), seed))
    return [_hold_out(name, clips, home == name, val_share, seed) for name in names]


def by_show(clips: pd.DataFrame, seed: int, val_share: float) -> list[Fold]:
    """Leave one show out, because hosts recur across episodes."""
    shows = sorted(clips["show"].unique())
    if len(shows) < 2:
        raise PreblockError("split=show needs two shows or more; use split=kfold")
    return [
        _hold_out(f"show{number}", clips, clips["show"] == show, val_share, seed)
        for number, show in enumerate(shows)
    ]


def published(clips: pd.DataFrame, seed: int, val_share: float) -> list[Fold]:
    """The corpus's own parts. Without a validation part, some training speakers become one."""
    if unknown := set(clips["part"].dropna()) - {*PARTS, "unused"}:
        raise PreblockError(f"a part is named {min(unknown)}; use train, val, test or unused")
    clips = clips[clips["part"].isin(PARTS)]
    if not {"train", "test"} <= set(clips["part"]):
        raise PreblockError("this corpus has no split of its own; use split=episode or kfold")
    if (parts := clips.groupby("group")["part"].nunique()).max() > 1:
        raise PreblockError(f"the speaker of {parts.idxmax()} is in two parts; use split=kfold")
    if "val" in set(clips["part"]):
        return [_fold("published", clips, dict(zip(clips["group"], clips["part"], strict=True)))]
    return [_hold_out("published", clips, clips["part"] == "test", val_share, seed)]


def _hold_out(name: str, clips: pd.DataFrame, test: pd.Series, val_share: float, seed: int) -> Fold:
    rest = clips[~clips["group"].isin(clips["group"][test])]
    fold = _fold(name, rest, _deal(rest, {"train": 1 - val_share, "val": val_share}, [seed, name]))
    return Fold(name, fold.train, fold.val, sorted(clips["episode"][test].unique()))


def _fold(name: str, clips: pd.DataFrame, part_of_group: Mapping[str, str]) -> Fold:
    part = clips["group"].map(part_of_group)
    return Fold(name, *(sorted(clips["episode"][part == each].unique()) for each in PARTS))


def _deal(clips: pd.DataFrame, shares: dict[str, float], seed: object) -> dict[str, str]:
    """Deal groups out, quartile after quartile, each to the part that is furthest behind.

    A hash shuffles them: unlike a random generator's, its order holds in every library version.
    """
    if min(shares.values()) <= 0:
        raise PreblockError("the split's shares must be above 0 and leave some for training")
    rates = clips.groupby("group")["event"].mean().fillna(0).to_dict()
    lot = {group: digest([seed, group]) for group in rates}
    by_rate = sorted(rates, key=lambda group: (rates[group], lot[group]))
    quartile = {group: STRATA * rank // len(by_rate) for rank, group in enumerate(by_rate)}
    owed, dealt = dict.fromkeys(shares, 0.0), {}
    for group in sorted(rates, key=lambda group: (quartile[group], lot[group])):
        owed = {part: round(owed[part] + shares[part], 9) for part in shares}
        dealt[group] = max(owed, key=owed.__getitem__)
        owed[dealt[group]] -= 1
    for part in shares:  # among few groups, a small share would round to none
        (fullest, count), *_ = Counter(dealt.values()).most_common(1) or [("", 0)]
        if part not in dealt.values() and count > 1:
            dealt[max((each for each in dealt if dealt[each] == fullest), key=lot.__getitem__)] = (
                part
            )
    return dealt
