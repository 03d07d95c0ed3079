import json
import shutil
from importlib import resources

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import cli, compose, error_line, python, small, train
from sklearn.metrics import roc_auc_score

import preblock
from preblock import PreblockError, audio
from preblock.training import artifacts, exporting, reporting, settings
from preblock.training.store import Store

CONF = resources.files("preblock.conf")


def names(group):
    return sorted(each.name.removesuffix(".yaml") for each in CONF.joinpath(group).iterdir())


@pytest.mark.parametrize("name", names("experiment"))
def test_every_experiment_composes_and_builds(name):
    config = compose(f"experiment={name}", "corpus=simulated")
    task = settings.build_task(settings.checked(config))
    assert task.analysis.title
    for changes in task.prerequisites().values():
        assert config | changes == compose()


def test_a_run_learns_and_stores_what_it_promises(baseline):
    assert {
        "experiment": "baseline",
        "corpus": "simulated",
        "pairing": "forward",
        "seed": "42",
    }.items() <= baseline.tags.items()
    assert baseline.tags["checkpoint"] == "last"
    assert baseline.metrics["test/preblock_auc_within_episode"] > 0.8
    assert baseline.metrics["train/clips_per_s"] > 0
    assert {"config.yaml", "split.json", "calibration.json", "checkpoints"} <= set(
        baseline.listing()
    )
    assert artifacts.ONNX in baseline.listing("model")
    found = artifacts.predictions(baseline)
    assert len(found.test) > len(found.pairs)
    for head, rows in (("event", found.test), ("preblock", found.pairs)):
        assert baseline.metrics[f"test/{head}_auc"] == pytest.approx(
            roc_auc_score(rows[head], rows[f"{head}_score"])
        )
    with baseline.artifact("split.json") as path:
        (fold,) = json.loads(path.read_text())["folds"]
    assert set(found.test["episode"]) == set(fold["test"])
    assert found.val["event_score"].mean() == pytest.approx(found.val["event"].mean(), abs=0.03)


def test_the_same_seed_gives_the_same_result_and_zero_is_a_seed():
    runs = [train(f"seed={seed}", "pairing=paper") for seed in (0, 0, 1)]
    first, again, other = (artifacts.predictions(run).table for run in runs)
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert first["clip"].equals(other["clip"])
    assert not first["event_logit"].equals(other["event_logit"])
    assert first["preblock"].notna().all()


def test_ablations_share_one_baseline_the_same_rows_and_the_same_keys(simulated, tmp_path):
    ablations = ("fgl", "gru", "concat", "focal", "block_targeted", "prosody_probe")
    runs = {name: train(f"experiment={name}") for name in ablations}
    (base,) = Store().search(experiment="baseline")
    assert runs["fgl"].tags["baseline_run"] == runs["gru"].tags["baseline_run"] == base.id
    keys = {key for key in base.metrics if key.startswith("test/")}
    for run in runs.values():
        assert {key for key in run.metrics if key.startswith("test/")} == keys
        assert (
            artifacts.predictions(run).test["clip"].equals(artifacts.predictions(base).test["clip"])
        )
    frozen, fused = (artifacts.checkpoint(run).weights for run in (base, runs["gru"]))
    assert all(torch.equal(fused[f"encoder.{name}"], each) for name, each in frozen.items())

    for name in ("gru", "concat"):  # their exports hear the same history that training gave them
        row = artifacts.predictions(runs[name]).test.iloc[5]
        episode = audio.load(simulated.root / f"wavs/{row.episode}.wav")
        last = preblock.load(runs[name].id).scan(episode[row.start - 96_000 : row.stop])[-1]
        assert last.scores["preblock"] == pytest.approx(row.preblock_score, abs=5e-3)
    assert exporting.export_model(runs["gru"].id, tmp_path / "gru", ["coreml"], "samples", False)
    with pytest.raises(PreblockError, match="cannot be exported: it is a probe"):
        exporting.export_model(runs["prosody_probe"].id, tmp_path / "out", [], "samples", False)
    reporting.write_report(Store().trained(), tmp_path / "report.html")
    assert len(pd.read_csv(next(tmp_path.glob("report_files/*/ablations.csv")))) == len(ablations)
    assert next(tmp_path.glob("report_files/*/prosody_by_gap.tex")).stat().st_size


def test_the_wav2vec2_probe_runs_on_a_small_encoder(tmp_path):
    from transformers import Wav2Vec2Config, Wav2Vec2Model

    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 2,
        "conv_dim": [8] * 7,
    }
    Wav2Vec2Model(Wav2Vec2Config(num_hidden_layers=1, **sizes)).save_pretrained(
        tmp_path / "encoder"
    )
    overrides = [
        "experiment=wav2vec2_probe",
        f"model.front_end.hub_id={tmp_path}/encoder",
        "model.network.size=16",
    ]
    first = artifacts.predictions(train(*overrides)).test["event_logit"]
    assert artifacts.predictions(train(*overrides, "seed=1")).test["event_logit"].equals(first)
    Wav2Vec2Model(Wav2Vec2Config(num_hidden_layers=1, **sizes)).save_pretrained(
        tmp_path / "encoder"
    )
    # New weights under the same name must not get the old features.
    assert not artifacts.predictions(train(*overrides)).test["event_logit"].equals(first)


@pytest.mark.parametrize(
    ("split", "folds"), [(["split=kfold", "split.folds=3"], 3), (["split=show"], 4)]
)
def test_cross_validation_tests_each_clip_once_and_ends_with_a_fit_on_all(simulated, split, folds):
    run = train(*split)
    found = artifacts.predictions(run)
    assert found.test["clip"].tolist() == simulated.clips["clip"].tolist()
    assert found.test["fold"].nunique() == folds
    for fold, rows in found.test.groupby("fold"):
        platt = artifacts.checkpoint(run, fold).calibration["event"]
        logits = platt["slope"] * rows["event_logit"] + platt["intercept"]
        np.testing.assert_allclose(rows["event_score"], 1 / (1 + np.exp(-logits)), atol=1e-5)
    assert artifacts.checkpoint(run).lineage.clips == len(simulated.clips)


def test_init_from_starts_from_a_run_but_not_from_one_that_heard_the_test(baseline):
    tuned = train(f"init_from={baseline.id}", "trainer.max_epochs=1", "optimizer.lr=0")
    assert torch.equal(
        *(artifacts.checkpoint(run).weights["heads.weight"] for run in (baseline, tuned))
    )
    with pytest.raises(PreblockError, match="held-out clips; use its split"):
        train(f"init_from={baseline.id}", "split.seed=1")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["corpus=sep28k", "corpus.root=nowhere"], "no such folder"),
        (["corpus=sep28k", "corpus.root=."], "no SEP-28k_labels.csv"),
        (["corpus=sep28k", "corpus.root=labels"], "no clip has audio"),
        (["corpus.event_rate=0", "corpus.clips_per_episode=2"], "0 positive and .* for event"),
        (["pairing=sideways"], "choose forward or paper"),
        (["trainer.max_epochs=0"], "trainer.max_epochs"),
        (["split.test_share=0.9"], "shares"),
        (["experiment=prosody_probe", "optimizer.lr=1"], "optimizer.lr would do nothing"),
        (["experiment=prosody_probe", "trainer.max_epochs=3"], "max_epochs would do nothing"),
        (["experiment=onset", "model=causal", "augment=spec_augment"], "augment would do nothing"),
        (["experiment=onset", "model=causal", "pairing=paper"], "pairing would do nothing"),
        (["+clips_per_speaker=3"], "clips_per_speaker would do nothing"),
        (["+learning_rate=3"], "learning_rate would do nothing"),
    ],
)
def test_bad_input_stops_before_any_run_is_made(simulated, tmp_path, overrides, message):
    (tmp_path / "labels").mkdir()
    shutil.copy(simulated.root / "SEP-28k_labels.csv", tmp_path / "labels")
    with pytest.raises(PreblockError, match=message):
        train(*overrides)
    assert not (tmp_path / "mlruns").exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("corpus=sep28k", "corpus.root is not set"),
        ("experiment=nope", "baseline"),
        ("sed=1", "sed"),
    ],
)
def test_the_entry_point_fails_in_one_line(override, message):
    result = python("-m", "preblock.train", override)
    assert message in error_line(result)
    assert result.stderr.count("\n") == 1


def test_real_speech_from_a_folder_with_an_awkward_name(real_data, tmp_path):
    (root := tmp_path / "données (it's 1)").symlink_to(real_data / "sep28k")
    result = python(
        "-m",
        "preblock.train",
        *small("corpus=sep28k", f"corpus.root={root}", "trainer.max_epochs=1"),
    )
    assert result.returncode == 0, result.stderr
    assert "within episode" in result.stdout
    found = json.loads(cli("describe", "sep28k", root, "--json").stdout)
    assert (found["clips"], found["episodes"]) == (28_177, 385)
    assert found["clips_with_audio"] == len(list(root.rglob("*.flac")))
    assert f"{found['clips_with_audio']:,} clips to use" in result.stderr
