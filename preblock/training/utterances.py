"""Run an experiment on whole utterances: read, split, fit each fold, predict, record."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from preblock.console import print_table, say
from preblock.corpora.corpus import Corpus
from preblock.data import splits
from preblock.data.speech import PLACE_COLUMNS, Speech
from preblock.data.splits import Fold
from preblock.errors import PreblockError
from preblock.files import atomic, digest
from preblock.inference import stored_weights
from preblock.metrics.predictions import OTHER, TEST, Predictions
from preblock.protocols.protocol import Lesson, Protocol
from preblock.tasks.fitting import launched_rank
from preblock.tasks.inference import build
from preblock.training import artifacts, lifecycle, settings
from preblock.training.config import Config, run_key
from preblock.training.store import Run, Store


@dataclass(frozen=True)
class Material:
    """All that a run reads."""

    speech: Speech
    folds: list[Fold]
    other: Speech | None  # `test_corpus`
    reference: Speech | None

    @property
    def corpus(self) -> Corpus:
        return self.speech.corpus

    @property
    def fingerprint(self) -> str:
        return digest(
            [each and each.fingerprint for each in (self.speech, self.other, self.reference)]
        )

    def part(self, episodes: list[str]) -> Speech:
        return self.speech.where(self.speech.clips["episode"].isin(episodes))

    def lesson(self, fold: Fold, work: Path, log: Any) -> Lesson:
        reference = self.reference
        for tested in (self.part(fold.test), self.other):
            if reference and tested:
                reference = reference.apart_from(tested, any_namesake=True)
        if reference and reference.clips.empty:
            raise PreblockError(
                "every speaker of reference is tested; give each a folder, and add others"
            )
        train, val = self.part(fold.train), self.part(fold.val)
        prefix = f"{fold.name}/" if len(self.folds) > 1 or not fold.test else ""
        return Lesson(train, val, reference, work / fold.name, log, prefix)


def run_utterances(config: Config, sweep: lifecycle.Sweep) -> Run | None:
    protocol = build(config["task"], _partial_=True)(config)
    material = _read(protocol, config)
    store, folds = Store(create=True), material.folds + _last_fit(config, material)
    if launched_rank():  # the other ranks join each fit, and leave the rest to rank 0
        work = store.work_folder(run_key(config, material.fingerprint))
        for fold in folds:
            protocol.fit(material.lesson(fold, work, print))
        return None

    def train(run: Run, work: Path) -> None:
        tables = [_fold_table(protocol, material, fold, work, run) for fold in folds]
        _record(run, protocol, material, pd.concat(tables, ignore_index=True), work / run.id)

    tags = {
        "family": protocol.analysis.family,
        "test_corpus": material.other and material.other.corpus.name,
    }
    return lifecycle.run_once(store, config, material, sweep, tags.copy, train)


def _read(protocol: Protocol, config: Config) -> Material:
    def corpus(key: str, layout: str) -> Corpus:
        spec = config[key]
        return build(spec | {"layout": layout} if spec.get("layout", "") is None else spec)

    limit, other, reference = config.get("clips_per_speaker"), None, None
    speech = protocol.speech(corpus("corpus", protocol.layout)).at_most(limit)
    clips = speech.corpus.clips
    folds = settings.splitter(config)(
        clips.assign(group=splits.groups(clips), event=protocol.strata(speech))
    )
    folds = [fold for fold in folds if speech.clips["episode"].isin(fold.test).any()]
    if not folds:
        raise PreblockError("the split leaves nothing to test on; add speakers, or try split.seed")
    speakers = speech.speakers.nunique()
    say(f"{speech.corpus.name}: {len(speech.clips):,} utterances of {speakers:,} speakers")
    if config.get("test_corpus"):
        whole = protocol.speech(corpus("test_corpus", protocol.layout)).at_most(limit)
        other = whole.apart_from(speech)
        if other.clips.empty:
            raise PreblockError("every speaker of test_corpus is in corpus too; use another")
        if shared := len(whole.clips) - len(other.clips):
            say(f"Leaving {shared:,} utterances out of test_corpus: their speakers are in corpus")
    if config.get("reference"):
        reference = Speech.of(corpus("reference", "textgrids"))
    return Material(speech, folds, other, reference)


def _last_fit(config: Config, material: Material) -> list[Fold]:
    everything = Fold(artifacts.MODEL, list(material.speech.clips["episode"].unique()), [], [])
    return [everything] if config.get("fit_on_all") else []


def _fold_table(
    protocol: Protocol, material: Material, fold: Fold, work: Path, run: Run
) -> pd.DataFrame:
    """Kept on disk, so that a resumed run does not fit a finished fold again."""
    if not (path := work / fold.name / artifacts.PREDICTIONS).exists():
        lesson = material.lesson(fold, work, run.log_metrics)
        say(f"{fold.name}: {len(lesson.everything.clips):,} utterances to learn from")
        model = protocol.fit(lesson)
        if weights := protocol.weights(model):
            target = work / run.id / artifacts.weights_name(fold.name)
            stored_weights.save(target, weights, protocol.config["model"])
        parts = {
            TEST: material.part(fold.test),
            OTHER: material.other if fold is material.folds[0] else None,
        }
        parts |= {"val": lesson.val} if protocol.predicts_validation else {}
        tables = [
            protocol.predict(model, speech)
            .pipe(partial(_placed, speech))
            .assign(fold=fold.name, part=part)
            for part, speech in parts.items()
            if speech and fold.test
        ]
        with atomic(path) as draft:
            pd.concat(tables or [pd.DataFrame()], ignore_index=True).to_parquet(draft)
    return pd.read_parquet(path)


def _placed(speech: Speech, rows: pd.DataFrame) -> pd.DataFrame:
    placed = rows.drop(columns="clip", errors="ignore").join(speech.clips[PLACE_COLUMNS], on="row")
    return placed.drop(columns="row").assign(simulated=np.bool_(speech.corpus.simulated))


def _record(
    run: Run, protocol: Protocol, material: Material, table: pd.DataFrame, files: Path
) -> None:
    table.to_parquet(files / artifacts.PREDICTIONS)
    run.log_folder(files)
    learned_from = [each.corpus for each in (material.speech, material.reference) if each]
    run.set_tag("restricted", any(corpus.restricted for corpus in learned_from))
    predictions = Predictions(table)
    for part, speech in ((TEST, material.speech), (OTHER, material.other)):
        if speech:
            run.log_metrics(protocol.analysis.metrics(predictions, part))
            summary = protocol.analysis.summary(predictions, part)
            kind = " (simulated speech)" if speech.corpus.simulated else ""
            print_table(f"{run.name}: test results on {speech.corpus.name}{kind}", *summary)
