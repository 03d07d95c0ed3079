"""Runs grouped so that only those scored on the same rows are compared or averaged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from preblock.metrics import estimate
from preblock.metrics.estimate import Estimate
from preblock.metrics.predictions import Predictions, pooled_auc
from preblock.report import published

Measure = Callable[[pd.DataFrame, str, str], Estimate]

BASELINE = "baseline"
SAME_ROWS = ("data_fingerprint", "pairing", "split_fingerprint")
MIN_INFORMED_PAIRS = 100
SIMULATED = "This is simulated speech. It tests the method, and says nothing about people."


@dataclass(frozen=True)
class RunRecord:
    id: str
    name: str
    tags: dict[str, str]
    metrics: dict[str, float]
    settings: dict[str, Any]  # how it was trained, flat; equal for the seeds of one variant
    predictions: Predictions
    evaluations: dict[str, pd.DataFrame] = field(default_factory=dict)  # by corpus
    responses: dict[str, np.ndarray] = field(default_factory=dict)  # of waveform CNNs


@dataclass
class Variant:
    """One way of training, with a run for each seed."""

    name: str
    runs: list[RunRecord]
    _memo: dict[tuple[Any, ...], list[Estimate]] = field(default_factory=dict)

    def by_seed(
        self, label: str, score: str, measure: Measure = pooled_auc, where: str = ""
    ) -> list[Estimate]:
        """`where` is a pandas query on the test rows."""
        key = (label, score, measure, where)
        if key not in self._memo:
            # Every seed has the same rows, so one query serves all.
            test = self.runs[0].predictions.test
            chosen = test.eval(where) if where else slice(None)
            columns = list(dict.fromkeys([label, score, "episode", "speaker", "group"]))
            rows = (run.predictions.test.loc[chosen, columns] for run in self.runs)
            self._memo[key] = [measure(each, label, score) for each in rows]
        return self._memo[key]

    def auc(
        self, label: str, score: str, measure: Measure = pooled_auc, where: str = ""
    ) -> Estimate:
        return estimate.mean(self.by_seed(label, score, measure, where))

    def has(self, column: str) -> bool:
        return column in self.runs[0].predictions.table

    @property
    def informed_pairs(self) -> int | None:
        """The training pairs that had what this ablation adds, if it adds anything."""
        run = self.runs[0]
        return (
            int(run.metrics[f"train/pairs_with_{run.tags['needs']}"])
            if "needs" in run.tags
            else None
        )

    @property
    def testable(self) -> bool:
        return self.informed_pairs is None or self.informed_pairs >= MIN_INFORMED_PAIRS


@dataclass
class Cohort:
    """Variants that share their data, pairing and split."""

    variants: list[Variant]

    @property
    def reference(self) -> Variant:
        """The baseline where there is one."""
        return self.variants[0]

    @cached_property
    def labels_only(self) -> Variant:
        """For the label-only baselines, which are the same in every run."""
        return Variant("labels", self.reference.runs[:1])

    @property
    def predictions(self) -> Predictions:
        return self.reference.runs[0].predictions

    @property
    def tags(self) -> dict[str, str]:
        return self.reference.runs[0].tags

    @property
    def runs(self) -> list[RunRecord]:
        return [run for variant in self.variants for run in variant.runs]

    @property
    def simulated(self) -> bool:
        return self.tags["simulated"] == "True"

    @property
    def title(self) -> str:
        tags = self.tags
        shuffled = ", labels shuffled" if self.runs[0].settings["shuffle_labels"] else ""
        return f"{tags['corpus']}, {tags['pairing']} pairing, {tags['split']} split{shuffled}"

    @property
    def data_note(self) -> str:
        test, pairs = self.predictions.test, self.predictions.pairs
        return (
            f"{'Simulated speech; ' * self.simulated}{self.title}: {len(test):,} test clips and "
            f"{len(pairs):,} pairs from {test['episode'].nunique()} episodes"
        )

    @property
    def limits(self) -> list[str]:
        """What a reader must know before any of this cohort's figures."""
        limits = []
        if self.simulated:
            limits.append(SIMULATED)
        elif self.tags["corpus"] == "sep28k":
            limits.append(
                f"The paper's values are for orientation. It used {published.CLIPS:,} clips and a "
                "split of its own, so this is no reproduction unless the data here is of that size."
            )
        if self.tags["pairing"] == "paper":
            share = (self.predictions.pairs["target_position"] != "follows").mean()
            limits.append(f"Here {share:.0%} of the targets overlap or precede their input.")
        if self.predictions.test["fold"].nunique() > 1:
            limits.append(
                "Folds are calibrated apart and then pooled. Where a model is weak and the folds "
                "small, their differing base rates add noise to a pooled figure."
            )
        return limits

    def published(self, values: dict[str, Any], *keys: str) -> Any:
        """The paper's value, where these runs are on its corpus and it gives one."""
        found: Any = values if self.tags["corpus"] == "sep28k" and not self.simulated else None
        for key in keys:
            found = found and found.get(key)
        return found


def cohorts(records: Sequence[RunRecord]) -> list[Cohort]:
    """Of two runs with the same settings and seed, the later one counts."""
    groups = grouped(records, lambda run: [run.tags[tag] for tag in SAME_ROWS])
    return [Cohort(variants_of(group)) for group in groups]


def variants_of(records: list[RunRecord]) -> list[Variant]:
    variants = []
    for namesakes in grouped(records, lambda run: run.tags["experiment"]):
        keys = sorted({key for run in namesakes for key in run.settings})
        varied = [key for key in keys if len({str(run.settings.get(key)) for run in namesakes}) > 1]
        for runs in grouped(namesakes, lambda run: sorted(run.settings.items())):
            by_seed = {int(run.tags["seed"]): run for run in runs}
            detail = ", ".join(f"{key}={runs[0].settings.get(key)}" for key in varied)
            name = runs[0].tags["experiment"] + (f" ({detail})" if detail else "")
            variants.append(Variant(name, [by_seed[seed] for seed in sorted(by_seed)]))
    return sorted(variants, key=lambda variant: variant.runs[0].tags["experiment"] != BASELINE)


def grouped(
    records: Iterable[RunRecord], key: Callable[[RunRecord], object]
) -> list[list[RunRecord]]:
    groups: dict[str, list[RunRecord]] = {}
    for record in records:
        groups.setdefault(repr(key(record)), []).append(record)
    return list(groups.values())
