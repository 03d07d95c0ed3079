import math

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import compose
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from preblock.data.features import Windows
from preblock.models.cnn import Cnn
from preblock.models.linear import LinearProbe
from preblock.tasks import fitting, hardware
from preblock.tasks.inference import run_network
from preblock.tasks.losses import AsymmetricFocal, BalancedBce, distillation
from preblock.tasks.probe import ProbeTask
from preblock.tasks.task import FoldData
from preblock.training.settings import build_task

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


def fold(rows=60, shape=(8, 8)):
    rng = np.random.default_rng(0)
    labels = pd.DataFrame(
        {"event": rng.random(rows) < 0.4, "preblock": rng.random(rows) < 0.2}, dtype=float
    )
    labels["target"] = np.append(np.arange(1, rows), -1)
    labels.loc[rows - 1, "preblock"] = np.nan
    windows = Windows(rng.normal(size=(rows, *shape)).astype("f"), np.arange(rows)[:, None])
    return FoldData(windows, labels, labels, Cnn([[2]]))


def task_for(*overrides):
    torch.manual_seed(0)
    return build_task(compose("augment=none", *overrides), Cnn([[2]]))


def test_a_clip_without_a_target_trains_only_the_event_head(monkeypatch):
    task = task_for()
    monkeypatch.setattr(task, "log", lambda *_, **__: None)
    task.data_module(fold(), 8, 0)
    batch = {
        "features": torch.randn(4, 1, 8, 8),
        "event": torch.ones(4),
        "target": torch.full([4], np.nan),
    }
    task.training_step(batch).backward()
    event, preblock = task.network.heads.weight.grad
    assert event.any()
    assert not preblock.any()


def test_the_teacher_hears_the_target_and_only_where_it_has_audio():
    data, task = fold(), task_for("experiment=fgl")
    data.windows.index[5] = -1
    teacher = pd.Series(task.data_module(data, 8, 0).train.gather(data.train.index)["teacher"])
    assert teacher.index[teacher.isna()].tolist() == [4, 59]
    assert teacher[0] == pytest.approx(
        run_network(data.baseline, data.windows, np.array([1]))[0, 0], abs=1e-6
    )
    assert torch.equal(task.network.heads.weight, data.baseline.heads.weight)
    losses = task.row_losses(
        torch.zeros(2), {"target": torch.zeros(2), "teacher": torch.tensor([np.nan, 2])}
    )
    assert losses.tolist() == pytest.approx([LN2, 0.5 * LN2 + 0.5 * 9 * LN2])


def test_the_balanced_sampler_weighs_both_classes_the_same():
    data = fold()
    weights = task_for("experiment=focal").data_module(data, 8, 0).train.weights
    assert weights[data.train["preblock"] == 1].sum() == pytest.approx(
        weights[data.train["preblock"] == 0].sum()
    )


def test_the_best_epoch_is_kept_and_patience_ends_training(tmp_path):
    task, data, curve = task_for("optimizer.lr=0.3"), fold(), []
    options = compose("trainer.precision=32-true")["trainer"]
    log = lambda metrics, _: curve.append(metrics["val/preblock_auc"])  # noqa: E731
    found = fitting.fit(task, task.data_module(data, 8, 0), options, tmp_path, log, patience=2)
    assert found.epochs == np.argmax(curve) + 1 == len(curve) - 2
    from sklearn.metrics import roc_auc_score

    scores = run_network(task.network, data.windows, np.arange(59))[:, 1]
    assert roc_auc_score(data.val["preblock"][:59], scores) == pytest.approx(max(curve), abs=1e-6)


def test_the_probe_equals_scikit_learns_pipeline():
    data, probe = fold(shape=(5,)), ProbeTask(LinearProbe(5))
    probe.fit(data)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    wanted = pipeline.fit(data.windows.features, data.train["event"]).decision_function(
        data.windows.features
    )
    np.testing.assert_allclose(
        run_network(probe.network, data.windows, np.arange(60))[:, 0], wanted, atol=1e-3
    )


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16-mixed"), (False, "32-true")])
def test_bfloat16_only_where_it_is_native(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert hardware.best_precision(torch.device("cpu")) == precision
    assert hardware.best_precision(torch.device("mps")) == "32-true"
