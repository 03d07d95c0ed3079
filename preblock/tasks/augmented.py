"""A task that also trains on changed copies of its clips, and is checked on continuous speech."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from preblock.corpora import speechocean762
from preblock.data.copies import SOFT_LABELS, copies
from preblock.data.dataset import Dataset
from preblock.data.features import Windows
from preblock.data.lineage import Lineage
from preblock.files import write_json
from preblock.labels import TYPED_HEADS
from preblock.tasks import field_checks, run_files
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.clips import ClipTask
from preblock.tasks.task import Config, Fold


class AugmentedTask(ClipTask):
    copies: Mapping[
        str, Mapping[str, float]
    ]  # "clips" and "read_speech" -> change -> copies a clip
    read_speech: str | None = None  # speechocean762's folder: unlabelled, and tested in no fold

    learns = TYPED_HEADS

    def review(self, dataset: Dataset) -> None:
        super().review(dataset)
        if self.read_speech:
            speechocean762.read_unrated(self.read_speech, "train")

    def training_sets(
        self, fold: Fold, front_end: Config | None = None
    ) -> Iterator[tuple[pd.DataFrame, Windows]]:
        """Soft labels and features: of the training clips, then of each kind of copy.

        A table's index is the row number in its windows. Copies are chosen among the clips of
        every fold, so that all folds share them, and those of held-out clips are then dropped.
        """
        rows = fold.train.clips
        made = copies(self.dataset.clips.assign(preblock=rows["preblock"]), self.copies["clips"])
        tables = [rows, *(each[each.index.isin(rows.index)] for each in made)]
        if self.read_speech:
            tables += copies(self._read_speech("train").clips, self.copies["read_speech"])
        for table in filter(len, tables):
            yield (
                table[SOFT_LABELS].reset_index(drop=True),
                self.windows_of(table["span"], front_end),
            )

    def lineage(self, fold: Fold) -> Lineage:
        if not self.read_speech or self.recalibrate:
            return super().lineage(fold)
        return super().lineage(fold) | replace(Lineage.of(self._read_speech("train")), clips=0)

    def with_field_checks(
        self, model: Checkpoint, held_out: pd.DataFrame, files: Path
    ) -> Checkpoint:
        if not self.read_speech:
            return model
        listener, speech = field_checks.Listener(model, self.accelerator), self._read_speech("test")
        checks: Config = {
            "sensitivities": list(field_checks.sensitivities(listener, held_out, speech.clips)),
            "timing": field_checks.timing(listener),
        }
        write_json(files / run_files.FIELD_CHECKS, checks)
        return replace(model, **checks)

    def _read_speech(self, part: str) -> Dataset:
        return Dataset.of(speechocean762.read_unrated(str(self.read_speech), part), True)
