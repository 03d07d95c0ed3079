"""Correlations and agreement, with intervals that resample groups."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array

from preblock.metrics import resampling
from preblock.metrics.estimate import Estimate


def pearson(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> Estimate:
    x, y, group = _known(x, y, groups)
    if not _both_vary(x, y):
        return Estimate(rows=len(x))
    x, y = x - x.mean(), y - y.mean()
    columns = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
    return resampling.from_totals(columns, group, _from_moments)


def spearman(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> Estimate:
    """Each resample is ranked anew."""
    x, y, group = _known(x, y, groups)
    if not _both_vary(x, y):
        return Estimate(rows=len(x))
    places = [_value_counts(each, group) for each in (x, y)]

    def of(times: np.ndarray) -> np.ndarray:
        ranks = []
        for place, by_group in places:
            ties = times @ by_group
            ranks.append((ties.cumsum(axis=1) - ties / 2)[:, place])
        (a, b), weights = ranks, times[:, group]
        terms = (1, a, b, a * a, b * b, a * b)
        return _from_moments(*((weights * term).sum(axis=1) for term in terms))

    return resampling.from_counts(of, group, step=25)


def kendall(scores: ArrayLike, ratings: ArrayLike, groups: ArrayLike) -> Estimate:
    """Tau-b. Each two groups' pairs are counted once; a resample is then a quadratic form."""
    x, y, group = _known(scores, ratings, groups)
    if not _both_vary(x, y):
        return Estimate(rows=len(x))
    count = group.max() + 1
    agreeing = np.zeros((count, count))
    order = np.argsort(x)  # sorted keys are searched several times faster
    x, y, group = x[order], y[order], group[order]
    for other in range(count):
        theirs, balance = group == other, np.zeros(len(x))
        for rating in np.unique(y[theirs]):
            among = x[theirs & (y == rating)]
            lower_less_higher = among.searchsorted(x, "left") + among.searchsorted(x, "right")
            balance += (lower_less_higher - len(among)) * np.sign(y - rating)
        agreeing[other] = np.bincount(group, balance, count)
    sizes = np.bincount(group)
    tied = [
        by_group @ by_group.T for _, by_group in (_value_counts(each, group) for each in (x, y))
    ]
    tables = [agreeing, *(np.outer(sizes, sizes) - each.toarray() for each in tied)]

    def of(times: np.ndarray) -> np.ndarray:
        above, x_pairs, y_pairs = (((times @ table) * times).sum(axis=1) for table in tables)
        return above / np.sqrt(x_pairs * y_pairs)

    return resampling.from_counts(of, group)


def krippendorff_alpha(ratings: pd.DataFrame, groups: pd.Series) -> Estimate:
    """For interval data: a row for each item, a column for each rater, gaps allowed."""
    ratings = ratings[ratings.count(axis=1) > 1]
    count = ratings.count(axis=1)
    columns = [count, ratings.sum(axis=1), (ratings**2).sum(axis=1), count * ratings.var(axis=1)]

    def alpha(
        n: np.ndarray, total: np.ndarray, squares: np.ndarray, within: np.ndarray
    ) -> np.ndarray:
        return 1 - (within / n) / ((squares - total**2 / n) / (n - 1))

    return resampling.from_totals(np.column_stack(columns), groups[ratings.index], alpha)


def _from_moments(*totals: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = totals
    return (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))


def _known(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> tuple[np.ndarray, ...]:
    x, y = np.asarray(x, float), np.asarray(y, float)
    known = ~np.isnan(x + y)
    return x[known], y[known], resampling.codes(np.asarray(groups)[known])


def _both_vary(x: np.ndarray, y: np.ndarray) -> bool:
    return len(x) > 1 and bool(np.ptp(x) and np.ptp(y))


def _value_counts(values: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, coo_array]:
    """Each value's place among the distinct ones, and how often each group has each."""
    place = np.unique(values, return_inverse=True)[1]
    return place, coo_array((np.ones(len(place)), (group, place))).tocsr()
