"""Runs on whole utterances that belong in one section: one family, tested on one corpus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from preblock.metrics import estimate
from preblock.metrics.estimate import Estimate
from preblock.metrics.families import FIGURES, OTHER, TEST
from preblock.report.cohort import SIMULATED, RunRecord, Variant, grouped, variants_of

TITLES = {
    "transcripts": "Intended speech",
    "words": "Disfluent words",
    "frames": "Disfluent frames",
    "onsets": "Prediction from true onsets",
    "ratings": "Perceived fluency",
    "goodness": "Goodness of pronunciation",
    "layers": "Disfluency by layer",
}
Figures = dict[str, Estimate]


@dataclass
class Panel:
    variants: list[Variant]
    part: str
    _memo: dict[tuple[str, str], list[Figures]] = field(default_factory=dict)

    @property
    def runs(self) -> list[RunRecord]:
        return [run for variant in self.variants for run in variant.runs]

    @property
    def tags(self) -> dict[str, str]:
        return self.runs[0].tags

    @property
    def title(self) -> str:
        tags = self.tags
        across = f", tested on {tags['test_corpus']}" if self.part == OTHER else ""
        return f"{TITLES[tags['family']]}: {tags['corpus']}{across}"

    @property
    def simulated(self) -> bool:
        return bool(self.rows(self.runs[0])["simulated"].any())

    @property
    def fullest(self) -> Variant:
        return max(self.variants, key=lambda each: self.rows(each.runs[0])["clip"].nunique())

    @property
    def data_note(self) -> str:
        rows = self.rows(self.fullest.runs[0])
        unit = "speakers" if rows["speaker"].notna().all() else "episodes"
        return (
            f"{self.title}{' (synthetic speech)' * self.simulated}; "
            f"{rows['clip'].nunique():,} test "
            f"utterances of {rows[unit[:-1]].nunique():,} {unit}"
        )

    @property
    def limits(self) -> list[str]:
        limits = [SIMULATED] * self.simulated
        if any(run.settings.get("small") for run in self.runs):
            limits.append("Some runs use the small preset, which is not the paper's recipe.")
        if (
            len(
                {(run.tags["data_fingerprint"], run.tags["split_fingerprint"]) for run in self.runs}
            )
            > 1
        ):
            limits.append(
                "These runs were not all tested on the same utterances; each row has its count."
            )
        return limits

    def rows(self, run: RunRecord, part: str | None = None) -> pd.DataFrame:
        table = run.predictions.table
        return table[table["part"] == (part or self.part)]

    def by_seed(self, variant: Variant, part: str | None = None) -> list[Figures]:
        if (key := (variant.runs[0].id, part or self.part)) not in self._memo:
            self._memo[key] = [self._figures(self.rows(run, part)) for run in variant.runs]
        return self._memo[key]

    def figures(self, variant: Variant, part: str | None = None) -> Figures:
        return _over_seeds(self.by_seed(variant, part))

    def measured(self, variant: Variant, measure: Callable[[pd.DataFrame], Figures]) -> Figures:
        return _over_seeds([measure(self.rows(run)) for run in variant.runs])

    def deviation(self, variant: Variant, key: str) -> float | None:
        values = [each[key].value for each in self.by_seed(variant)]
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    def slices(self, variant: Variant, column: str) -> Iterator[tuple[pd.DataFrame, Figures]]:
        """For each severity or speaker, the first seed's rows and all seeds' figures."""
        for seeds in zip(*(self.rows(run).groupby(column) for run in variant.runs), strict=True):
            yield seeds[0][1], _over_seeds([self._figures(rows) for _, rows in seeds])

    def _figures(self, rows: pd.DataFrame) -> Figures:
        return FIGURES[self.tags["family"]](rows)


def panels(records: Sequence[RunRecord], headings: Mapping[str, str]) -> list[Panel]:
    def key(run: RunRecord) -> list[str | None]:
        return [headings.get(run.id), *map(run.tags.get, ("family", "corpus", "test_corpus"))]

    return [
        Panel(variants_of(group), part)
        for group in grouped(records, key)
        for part in (TEST, OTHER)[: 1 + ("test_corpus" in group[0].tags)]
    ]


def _over_seeds(seeds: list[Figures]) -> Figures:
    return {key: estimate.mean([each[key] for each in seeds]) for key in seeds[0]}
