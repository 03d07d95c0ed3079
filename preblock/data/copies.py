"""Which changed copies to train on, and what their labels become."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from preblock.data.augmentation import CHANGES
from preblock.errors import PreblockError
from preblock.files import digest
from preblock.labels import EVENT_TYPES, SHARES

SOFT_LABELS = [SHARES["event"], "preblock", *list(SHARES.values())[1:]]  # in the heads' order
EVENT_SHARES = [SHARES[name] for name in ("event", *EVENT_TYPES)]
HOLD_NO_EVENT = ("paused", "between", "steady")


def copies(rows: pd.DataFrame, plan: Mapping[str, float]) -> Iterator[pd.DataFrame]:
    """Tables of copies. `plan` gives the copies a clip for each change; 0.5 is every other clip."""
    rows = rows.reindex(columns=["episode", "span", *SOFT_LABELS])
    for change, amount in plan.items():
        if change not in CHANGES:
            raise PreblockError(f"no change {change!r}; choose from {', '.join(CHANGES)}")
        sources = rows[rows[SHARES["event"]] < 0.5] if change == "paused" else rows
        for copy in range(int(np.ceil(amount))):
            made = some(sources, round(min(1, amount - copy) * len(sources)), change).copy()
            made["span"] = [span.changed(change, copy) for span in made["span"]]
            if change != "varied":
                made[SOFT_LABELS] = np.nan
            if change in HOLD_NO_EVENT:
                made[list(SHARES.values()) if change == "steady" else EVENT_SHARES] = 0.0
            if len(made):
                yield made


def some(rows: pd.DataFrame, count: int, seed: str = "") -> pd.DataFrame:
    """At most `count` rows, in their order, and always the same ones."""
    lots = [digest([seed, span.digest]) for span in rows["span"]]
    return rows.iloc[np.sort(np.argsort(lots)[:count])]
