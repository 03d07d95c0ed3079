import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import compose
from lightning.pytorch.loggers import CSVLogger
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from preblock import hardware
from preblock.data.dataset import Dataset
from preblock.data.features import Windows
from preblock.data.lineage import Lineage
from preblock.labels import HEADS
from preblock.models.cnn import Cnn
from preblock.models.linear import LinearProbe
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.fitting import Fit, Progress
from preblock.tasks.losses import AsymmetricFocal, BalancedBce, distillation
from preblock.tasks.task import Fold
from preblock.training.settings import build_data, build_task

LN2 = math.log(2)


def test_losses_by_hand():
    logits, labels = torch.zeros(2), torch.tensor([1.0, 0.0])
    assert BalancedBce()(logits, labels, 0.25).tolist() == pytest.approx([3 * LN2, LN2])
    focal = AsymmetricFocal(0.25, 1, 2)(logits + math.log(3), labels, 0.5)  # p = 3/4
    assert focal.tolist() == pytest.approx(
        [0.25 * 0.25 * math.log(4 / 3), 0.75 * 0.75**2 * math.log(4)]
    )
    assert distillation(logits, torch.tensor([5.0, -1.0]), 3).tolist() == pytest.approx(
        [9 * LN2] * 2
    )


def task_and_fold(*overrides, rows=60, shape=(8, 8)):
    """Random features, and a fold that validates on its training rows."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    labels = pd.DataFrame(
        {"event": rng.random(rows) < 0.4, "preblock": rng.random(rows) < 0.2}, dtype=float
    )
    labels["target"] = np.append(np.arange(1, rows), -1)
    labels.loc[rows - 1, "preblock"] = np.nan
    config = compose("augment=none", "batch_size=8", "trainer.precision=32-true", *overrides)
    task, dataset = build_task(config), Dataset(None, labels, labels)
    task.windows = Windows(rng.normal(size=(rows, *shape)).astype("f"), np.arange(rows)[:, None])
    task.heads = list(HEADS)
    model = {"network": {"_target_": "preblock.models.cnn.Cnn", "widths": [[2]]}}
    parents = {"baseline": Checkpoint(model, Cnn([[2]]).state_dict(), Lineage(), {}, {})}
    data = build_data(config, task)
    return task, Fold("a", dataset, dataset, None, data, Path("work"), parents=parents)


def test_a_clip_without_a_target_trains_only_the_event_head():
    task, fold = task_and_fold()
    task.network = Cnn([[2]])
    task.loss(task.examples(fold, task.windows)[0][np.array([59, 59])]).backward()
    event, preblock = task.network.heads.weight.grad
    assert event.any()
    assert not preblock.any()


def test_the_teacher_hears_the_target_and_only_where_it_has_audio():
    task, fold = task_and_fold("experiment=fgl")
    task.windows.index[5] = -1
    teacher = pd.Series(task.examples(fold, task.windows)[0][np.arange(60)]["teacher"])
    assert teacher.index[teacher.isna()].tolist() == [4, 59]
    heard = torch.from_numpy(task.windows[np.array([1])])
    wanted = fold.parents["baseline"].network()(heard)[0, 0].item()
    assert teacher[0] == pytest.approx(wanted, abs=1e-6)
    losses = task.row_losses(
        torch.zeros(2), {"target": torch.zeros(2), "teacher": torch.tensor([np.nan, 2])}
    )
    assert losses.tolist() == pytest.approx([LN2, 0.5 * LN2 + 0.5 * 9 * LN2])


def test_the_balanced_sampler_weighs_both_classes_the_same():
    task, fold = task_and_fold("experiment=focal")
    weights, labels = task.examples(fold, task.windows)[0].weights, fold.train.clips["preblock"]
    assert weights[labels == 1].sum() == pytest.approx(weights[labels == 0].sum())


CHOOSING = ("optimizer.lr=0.3", "stopping.patience=3", "stopping.min_positive_pairs=1")


def test_the_best_epoch_is_kept_and_patience_ends_training():
    task, fold = task_and_fold(*CHOOSING)
    task.learn(network := Cnn([[2]]), replace(fold, logger=lambda _: CSVLogger("log", version=0)))
    curve = pd.read_csv("log/lightning_logs/version_0/metrics.csv", index_col="step")
    curve = curve["val/preblock_auc"].dropna()
    assert Fit.read(fold.work).epochs == curve.idxmax() == len(curve) - 3
    scores, labels = task.logits(network, fold.val)[:59, 1], fold.val.clips["preblock"][:59]
    assert roc_auc_score(labels, scores) == pytest.approx(curve.max(), abs=1e-6)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_fit_that_is_stopped_and_moved_ends_as_an_unbroken_one(workers, monkeypatch):
    def weights(folder, workers=0):
        task, fold = task_and_fold(*CHOOSING, f"data.workers={workers}")
        task.learn(Cnn([[2]]), replace(fold, work=Path(folder)))
        return task.state_dict(), torch.load(f"{folder}/last.ckpt")["state_dict"]

    def stop_after_the_best(self, trainer, *rest):
        if trainer.current_epoch == Fit.read(Path("unbroken")).epochs + 1:
            raise TimeoutError

    unbroken = weights("unbroken")
    with monkeypatch.context() as patch, pytest.raises(TimeoutError):
        patch.setattr(Progress, "on_train_batch_start", stop_after_the_best)
        weights("stopped")
    torch.testing.assert_close(
        weights(shutil.move("stopped", "moved"), workers), unbroken, rtol=0, atol=0
    )


def test_the_probe_equals_scikit_learns_pipeline():
    task, fold = task_and_fold("experiment=prosody_probe", shape=(5,))
    task.learn(network := LinearProbe(5), fold)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    features = task.windows.features
    wanted = pipeline.fit(features, fold.train.clips["event"]).decision_function(features)
    np.testing.assert_allclose(task.logits(network, fold.train)[:, 0], wanted, atol=1e-3)


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16-mixed"), (False, "32-true")])
def test_bfloat16_only_where_it_is_native(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert hardware.best_precision(torch.device("cpu")) == precision
    assert hardware.best_precision(torch.device("mps")) == "32-true"
