"""A figure with its counts and its bootstrap draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

MIN_GROUPS = 10  # fewer give no interval
UNDEFINED = "undefined"

type Figures = dict[str, Estimate]


@dataclass(frozen=True)
class Estimate:
    """Estimates on the same rows share their resamples, so they subtract and average as pairs."""

    value: float = np.nan
    rows: int = 0
    positives: int = 0
    groups: int = 0  # that were resampled
    largest_share: float = np.nan  # of a within-group figure's comparisons
    draws: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False, compare=False)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% percentile interval, or NaN."""
        draws = self.draws[~np.isnan(self.draws)]
        if self.groups < MIN_GROUPS or not len(draws):
            return np.nan, np.nan
        low, high = np.percentile(draws, [2.5, 97.5])
        return float(low), float(high)

    @property
    def has_interval(self) -> bool:
        return not np.isnan(self.interval[0])

    def above(self, level: float) -> bool:
        return self.interval[0] > level

    def below(self, level: float) -> bool:
        return self.interval[1] < level

    def __sub__(self, other: Estimate) -> Estimate:
        return replace(self, value=self.value - other.value, draws=self.draws - other.draws)

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        low, high = self.interval
        if np.isnan(self.value):
            return UNDEFINED
        if np.isnan(low):
            return f"{self.value:{spec}} [no interval]"
        return f"{self.value:{spec}} [{low:{spec}}, {high:{spec}}]"

    def __str__(self) -> str:
        return format(self)

    def metrics(self, group: str, key: str) -> dict[str, float]:
        low, high = self.interval
        edge = f"{group}_interval/{key}"
        return {f"{group}/{key}": self.value, f"{edge}_low": low, f"{edge}_high": high}


def mean(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of several scores' estimates on the same rows, such as several seeds'."""
    return replace(
        estimates[0],
        value=float(np.mean([each.value for each in estimates])),
        draws=np.mean([each.draws for each in estimates], axis=0),
    )


def means(seeds: Sequence[Figures]) -> Figures:
    return {key: mean([each[key] for each in seeds]) for key in seeds[0]}
