"""Which rows train, validate and test. Made from all the labels, with a seed of its own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from preblock.console import say
from preblock.data.dataset import Dataset
from preblock.data.lineage import Lineage
from preblock.errors import PreblockError
from preblock.files import digest

PARTS = ("train", "val", "test")
STRATA = 4


class Split(NamedTuple):
    groups: pd.Series  # for each row, the unit that was dealt out, and that intervals resample
    folds: dict[str, pd.Series]  # each row's part; missing where it has none


Splitter = Callable[[pd.DataFrame], Split]


def split(dataset: Dataset, splitter: Splitter, strata: pd.Series) -> Dataset:
    """The dataset with its folds. Parts get like shares of `strata`, and share no sound."""
    clips = dataset.all_clips
    groups = clips["episode"] if dataset.corpus.splits_by_episode else joined_episodes(clips)
    groups, folds = splitter(clips.assign(group=groups, event=strata))
    dataset = dataset.with_table(clips.assign(group=groups))
    tested = {name: dataset.where(parts == "test") for name, parts in folds.items()}
    if not (folds := {name: folds[name] for name in folds if tested[name]}):
        raise PreblockError("the split leaves nothing to test on; add speech, or try split.seed")
    return replace(dataset, folds={name: _apart(dataset, folds[name]) for name in folds})


def joined_episodes(clips: pd.DataFrame) -> pd.Series:
    """An episode, joined to all that share a speaker with it or are copies of its recording."""
    episode, episodes = pd.factorize(clips["episode"])
    sounds = [span.digest.partition(":")[0] if span else None for span in clips["span"]]
    link, links = pd.factorize(pd.Series([*clips["speaker"], *sounds]))
    known, size = link >= 0, len(episodes) + len(links)
    edges = (np.ones(known.sum()), (np.tile(episode, 2)[known], len(episodes) + link[known]))
    _, component = connected_components(coo_array(edges, shape=(size, size)), directed=False)
    return clips["episode"].groupby(component[episode]).transform("first")


def by_episode(clips: pd.DataFrame, seed: int, val_share: float, test_share: float) -> Split:
    """The paper's split: one fold, stratified by event-rate quartile."""
    shares = {"train": 1 - val_share - test_share, "val": val_share, "test": test_share}
    return Split(clips["group"], {"holdout": _deal(clips, shares, seed)})


def k_fold(clips: pd.DataFrame, seed: int, folds: int, val_share: float) -> Split:
    """Every episode is tested once, and each fold has validation episodes of its own."""
    names = _fold_names(folds, clips["group"].nunique(), "episodes")
    home = _deal(clips, dict.fromkeys(names, 1 / folds), seed)
    return _held_out(clips, {name: home == name for name in names}, val_share, seed)


def by_show(clips: pd.DataFrame, seed: int, val_share: float) -> Split:
    """Leave one show out, because hosts recur across episodes."""
    shows = sorted(clips["show"].unique())
    if len(shows) < 2:
        raise PreblockError("split=show needs two shows or more; use split=kfold")
    tests = {f"show{number}": clips["show"] == show for number, show in enumerate(shows)}
    return _held_out(clips, tests, val_share, seed)


def by_speaker(
    clips: pd.DataFrame, seed: int, folds: int, val_share: float, first: int | None = None
) -> Split:
    """Folds of about as many clips. A speaker with more than a fold's share always trains.

    `first` keeps only so many of them, for a model that is slow to fit.
    """
    if clips["speaker"].isna().all():
        raise PreblockError(
            "split=speaker needs speakers, and this corpus names none; add them "
            "(for SEP-28k, `preblock download` fetches them), or use split=kfold"
        )
    if unnamed := clips["speaker"].isna().sum():
        say(f"Leaving out {unnamed:,} clips with no speaker, who could be any of the others")
    sizes = clips["speaker"].value_counts()
    names = _fold_names(folds, len(sizes), "speakers")
    fitting = sizes[sizes <= sizes.sum() / folds]
    if len(fitting) < folds:  # with so few speakers, unequal folds are better than empty ones
        fitting = sizes.nsmallest(folds, keep="all")
    home, parts = _weigh_out(fitting, dict.fromkeys(names, 1 / folds), seed), {}
    for name in names[:first]:
        rest = fitting[home != name]
        dealt = _weigh_out(rest, {"train": 1 - val_share, "val": val_share}, [seed, name])
        by_group = dealt.reindex(sizes.index).mask(home.reindex(sizes.index) == name, "test")
        parts[name] = clips["speaker"].map(by_group.fillna("train"))
    return Split(_speakers(clips), parts)


def published(clips: pd.DataFrame, seed: int, val_share: float) -> Split:
    """The corpus's own parts. Without a validation part, some training speakers become one."""
    if unknown := set(clips["part"].dropna()) - {*PARTS, "unused"}:
        raise PreblockError(f"a part is named {min(unknown)}; use train, val, test or unused")
    parts = clips["part"].where(clips["part"].isin(PARTS))
    if not {"train", "test"} <= set(parts):
        raise PreblockError("this corpus has no split of its own; use split=episode or kfold")
    if parts.groupby(clips["group"]).nunique().max() > 1:  # it divides episodes by speaker
        clips = clips.assign(group=_speakers(clips))
    unit = clips["speaker"] if clips["speaker"].notna().any() else clips["group"]
    if (counts := parts.groupby(unit).nunique()).max() > 1:
        raise PreblockError(f"{counts.idxmax()} is heard in two parts; use split=kfold")
    if "val" not in set(parts):
        test = {"published": parts.dropna() == "test"}
        parts = _held_out(clips[parts.notna()], test, val_share, seed).folds["published"]
    return Split(clips["group"], {"published": parts.reindex(clips.index)})


def _apart(dataset: Dataset, parts: pd.Series) -> pd.Series:
    """Where clips of two parts overlap, or are copies, only the one that is held out stays."""
    for held_out, earlier in (("test", PARTS[:2]), ("val", PARTS[:1])):
        heard = Lineage.of(dataset.where(parts == held_out))
        shared = heard.shares_sound(dataset.where(parts.isin(earlier)))
        parts = parts.mask(parts.index.isin(shared.index[shared]))
    return parts


def _speakers(clips: pd.DataFrame) -> pd.Series:
    return clips["speaker"].fillna(clips["group"])


def _fold_names(folds: int, groups: int, unit: str) -> list[str]:
    if not 2 <= folds <= groups:
        raise PreblockError(f"split.folds is {folds}; it must be from 2 to the number of {unit}")
    return [f"fold{number}" for number in range(folds)]


def _held_out(
    clips: pd.DataFrame, tests: dict[str, pd.Series], val_share: float, seed: int
) -> Split:
    folds, shares = {}, {"train": 1 - val_share, "val": val_share}
    for name, test in tests.items():
        rest = clips[~clips["group"].isin(clips["group"][test])]
        folds[name] = _deal(rest, shares, [seed, name]).reindex(clips.index).mask(test, "test")
    return Split(clips["group"], folds)


def _deal(clips: pd.DataFrame, shares: dict[str, float], seed: object) -> pd.Series:
    """Deal groups out, quartile after quartile, each to the part that is furthest behind.

    A hash shuffles them: unlike a random generator's, its order holds in every library version.
    """
    _require_positive(shares)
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
            moved = max((each for each in dealt if dealt[each] == fullest), key=lot.__getitem__)
            dealt[moved] = part
    return clips["group"].map(dealt).astype("str")


def _weigh_out(sizes: pd.Series, shares: dict[str, float], seed: object) -> pd.Series:
    """Each group to the part that is furthest below its share of clips, large groups first.

    Groups of about one size are shuffled, so that the seed matters.
    """
    _require_positive(shares)
    held, dealt = dict.fromkeys(shares, 0), {}
    order = {
        group: (-int(size).bit_length(), digest([seed, group])) for group, size in sizes.items()
    }
    for group in sorted(order, key=order.__getitem__):
        dealt[group] = min(shares, key=lambda part: held[part] / shares[part])
        held[dealt[group]] += sizes[group]
    return pd.Series(dealt, sizes.index, "str")


def _require_positive(shares: dict[str, float]) -> None:
    if min(shares.values()) <= 0:
        raise PreblockError("the split's shares must be above 0 and leave some for training")


def described(dataset: Dataset) -> list[dict[str, str | list[str]]]:
    """For `split.json`: each part's episodes, and its clips of any episode that is divided."""
    clips, found = dataset.all_clips, []
    for name, parts in dataset.folds.items():
        is_whole = parts.groupby(clips["episode"]).transform("nunique", dropna=False) == 1
        fold: dict[str, str | list[str]] = {"name": name}
        for part in PARTS:
            fold[part] = sorted(clips["episode"][is_whole & (parts == part)].unique())
            if divided := clips["clip"][~is_whole & (parts == part)].tolist():
                fold[f"{part}_clips"] = divided
        found.append(fold)
    return found
