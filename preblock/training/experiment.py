"""The one runner: corpus, dataset and folds, fit, predict, and the table's metrics."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from preblock.console import print_table, say
from preblock.data.dataset import Dataset
from preblock.data.module import CorpusDataModule
from preblock.errors import PreblockError
from preblock.files import atomic
from preblock.metrics.predictions import OTHER, TEST, Predictions
from preblock.tasks.clips import START
from preblock.tasks.fitting import launched_rank
from preblock.tasks.run_files import LABELS, MODEL
from preblock.tasks.task import Fold, Task
from preblock.training import artifacts, exporting, fine_tuning, lifecycle, settings
from preblock.training.config import Config, run_key
from preblock.training.logger import RunLogger
from preblock.training.store import FINISHED, Run, Store

PLACE_COLUMNS = ["clip", "episode", "speaker", "group", "severity"]


def run_experiment(config: Config, sweep: lifecycle.Sweep = None) -> Run | None:
    """Train and evaluate. A rank other than 0 returns no run."""
    config = settings.checked(config)
    task = settings.build_task(config)
    data = settings.build_data(config, task)
    data.setup()
    if config["init_from"]:
        data.dataset = fine_tuning.without_leaks(config, data.dataset)
    task.review(data.dataset)
    experiment = Experiment(Store(create=True), config, task, data, sweep)
    if launched_rank():
        experiment.follow()
        return None
    return experiment.lead()


@dataclass
class Experiment:
    store: Store
    config: Config
    task: Task
    data: CorpusDataModule
    sweep: lifecycle.Sweep

    def lead(self) -> Run:
        return lifecycle.run_once(
            self.store, self.key, self.config, self.data, self.sweep, self._tags, self._train
        )

    def follow(self) -> None:
        """Under torchrun or Slurm, the other ranks join each fit and leave the rest to rank 0."""
        for fold in self._folds(None):
            self.task.fit(fold)

    @cached_property
    def key(self) -> str:
        return run_key(self.config, self.data.fingerprint)

    @cached_property
    def prerequisites(self) -> dict[str, Run]:
        """The runs that this one builds on, trained now unless they have been."""
        runs = {}
        for name, changes in self.task.prerequisites().items():
            config = self.config | changes | {"reuse": True}
            other = replace(self, config=config, task=settings.build_task(config))
            if launched_rank() is None:
                other.task.review(self.data.dataset)
                runs[name] = other.lead()
            elif found := self.store.search(FINISHED, key=other.key):
                runs[name] = found[0]
            else:
                raise PreblockError(f"with several launched ranks, train experiment={name} first")
        return runs

    def _tags(self) -> dict[str, object]:
        other = self.data.other
        return {f"{name}_run": run.id for name, run in self.prerequisites.items()} | {
            "family": self.task.analysis.family,
            "pairing": self.config["pairing"] if settings.uses(self.config, "pairing") else None,
            "test_corpus": other and other.corpus.name,
        }

    def _folds(self, run: Run | None) -> list[Fold]:
        dataset, work, folds = self.data.dataset, self.store.work_folder(self.key), list[Fold]()
        for name in [*dataset.folds, *[MODEL] * self.task.needs_last_fit(dataset)]:
            train, val, test = (self._part(name, part) for part in ("train", "val", TEST))
            parents = {key: artifacts.checkpoint(r, name) for key, r in self.prerequisites.items()}
            if self.config["init_from"]:
                parents[START] = fine_tuning.starting_checkpoint(self.config, name)
            fold = Fold(
                name,
                train,
                val,
                self.data.reference_for(test),
                self.data,
                work / name,
                logger=partial(RunLogger, run) if run else None,
                prefix=name if len(dataset.folds) > 1 or name == MODEL else "",
                parents=parents,
                earlier=tuple(each.work for each in folds) if name == MODEL else (),
            )
            folds.append(fold)
        return folds

    def _part(self, fold: str, part: str) -> Dataset:
        dataset = self.data.dataset
        if fold != MODEL:
            return dataset.of_fold(fold, part)
        return dataset if part == "train" else replace(dataset, clips=dataset.clips[:0])

    def _train(self, run: Run, files: Path) -> None:
        folds = self._folds(run)
        table = pd.concat([self._fold_table(fold, files) for fold in folds], ignore_index=True)
        table.to_parquet(files / artifacts.PREDICTIONS)
        notes = self.task.finish(table, folds, files)
        run.log_folder(files)
        learned_from = filter(None, (self.data.dataset, self.data.reference))
        tags = {"restricted": any(each.corpus.restricted for each in learned_from)} | notes.tags
        for name, value in tags.items():
            run.set_tag(name, value)
        run.log_metrics(notes.metrics)
        exporting.log_model(run, files, self.data.dataset.clips)
        labels = pd.read_parquet(files / LABELS) if (files / LABELS).exists() else pd.DataFrame()
        predictions, analysis = Predictions(table, labels), self.task.analysis
        for part, dataset in ((TEST, self.data.dataset), (OTHER, self.data.other)):
            if dataset:
                run.log_metrics(analysis.metrics(predictions, part))
                corpus = dataset.corpus.name + " (simulated speech)" * dataset.corpus.simulated
                title = f"{run.name}: test results on {corpus}"
                print_table(title, *analysis.summary(predictions, part))

    def _fold_table(self, fold: Fold, files: Path) -> pd.DataFrame:
        """Kept on disk, so that a resumed run does not fit a finished fold again."""
        if not (path := fold.work / artifacts.PREDICTIONS).exists():
            say(f"{fold.name}: {len(fold.train):,} training and {len(fold.val):,} validation clips")
            model = self.task.fit(fold)
            self.task.save(model, fold, files)
            parts = {
                "val": fold.val if self.task.predicts_validation else None,
                TEST: self._part(fold.name, TEST),
                OTHER: self.data.other
                if fold.name == next(iter(self.data.dataset.folds))
                else None,
            }
            tables = [
                _placed(self.task.predict(model, dataset), dataset).assign(
                    fold=fold.name, part=part
                )
                for part, dataset in parts.items()
                if dataset
            ]
            with atomic(path) as draft:
                pd.concat(tables or [pd.DataFrame()], ignore_index=True).to_parquet(draft)
        return pd.read_parquet(path)


def _placed(rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """A task's rows, with whose and which clip each is about."""
    placed = rows.drop(columns=PLACE_COLUMNS, errors="ignore")
    return placed.join(dataset.clips[PLACE_COLUMNS], on="row").assign(
        simulated=dataset.corpus.simulated
    )
