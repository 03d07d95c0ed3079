"""What commit 07d0898 stored on Python 3.11 opens whole, in another folder than it was made in.

last_release/write.py made the files, and noted the old code's answers.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import onnx
import pandas as pd
import pytest
from helpers import inside, train

import preblock
from preblock import PreblockError, audio, cli
from preblock.inference import bundled
from preblock.training import artifacts
from preblock.training.store import Store

pytestmark = pytest.mark.xdist_group("last_release")

CORPUS = ("corpus.episodes=12", "corpus.clips_per_episode=6")
MEL = [f"model.front_end.{each}" for each in ("n_fft=256", "hop_samples=128", "bands=16")]
BASELINE = (*CORPUS, *MEL, "model.network.widths=[[4],[4]]")
WINDOW_MODELS = ("baseline", "gru", "accurate", "stream")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("last_release")
    shutil.unpack_archive(Path(__file__).parent / "last_release/files.tar.xz", folder)
    return folder


@pytest.fixture
def old(folder):
    """The old code's answers. The test works in the folder of its files."""
    with inside(folder):
        yield json.loads(Path("answers.json").read_text())


def command(*arguments):
    assert not cli.app([*map(str, arguments)], standalone_mode=False)


def stored(run_id, name):
    return Path("mlruns/artifacts", run_id, "artifacts", name).absolute()


def assert_decides_as_before(reference, wanted):
    found = {str(each.time_s): each.scores for each in preblock.load(reference).scan("speech.wav")}
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(wanted), atol=2e-5, rtol=0)


def test_an_export_decides_as_before(old):
    assert_decides_as_before("shipped", old["decisions"]["stream"])
    description = asdict(preblock.load("shipped").description)
    (entry,) = onnx.load("shipped/model.onnx").metadata_props
    wanted = json.loads(entry.value)
    del wanted["format_version"], wanted["notice"]
    assert {name: description[name] for name in wanted} == wanted


@pytest.mark.parametrize("name", WINDOW_MODELS)
def test_a_run_decides_as_before(old, name):
    assert_decides_as_before(old["ids"][name], old["decisions"][name])


@pytest.mark.parametrize("name", WINDOW_MODELS)
def test_a_checkpoint_exports_and_decides_as_before(old, name, tmp_path):
    command("export", old["ids"][name], "--format=onnx", "--out", tmp_path)
    assert_decides_as_before(tmp_path, old["decisions"][name])
    parity = json.loads((tmp_path / "parity.json").read_text())
    assert parity["files"]["model.onnx"]["inputs"]["speech"]  # from the stored config's corpus


def test_a_logged_model_opens_with_pyfunc(old, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", Store().uri)
    model = mlflow.pyfunc.load_model(f"runs:/{old['ids']['baseline']}/model")
    (found,) = model.predict({"samples": audio.load("speech.wav")[None, :48_000]})["event"]
    assert found == pytest.approx(old["decisions"]["baseline"]["3.0"]["event"], abs=1e-4)


def test_a_report_holds_every_run_with_its_old_figures(old, tmp_path):
    command("report", *old["ids"].values(), "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert [name for name in old["ids"] if name not in page] == []
    for name in WINDOW_MODELS:
        assert f"{Store().find(old['ids'][name]).metrics['test/event_auc']:.3f}" in page


@pytest.mark.parametrize("name", ["baseline", "prosody_probe"])
def test_evaluate_scores_as_before(old, name):
    command("evaluate", old["ids"][name], "manifest", "clinic")
    table = artifacts.table(Store().find(old["ids"][name]), "evaluations/manifest.parquet")
    assert table["event_logit"].tolist() == pytest.approx(old["clinic"][name], abs=1e-3)


def test_init_from_takes_the_weights_and_knows_what_they_heard(old):
    start = f"init_from={(baseline := old['ids']['baseline'])}"
    run = train(*BASELINE, start, "recalibrate=true")
    found = artifacts.table(run, artifacts.PREDICTIONS).set_index("clip")["event_logit"]
    wanted = pd.read_parquet(stored(baseline, "predictions.parquet")).set_index("clip")
    assert found.to_dict() == pytest.approx(wanted["event_logit"].to_dict(), abs=1e-2)
    with pytest.raises(PreblockError, match="init_from"):
        train(*BASELINE, start, "split.seed=7")


def test_the_same_settings_give_the_stored_split(old):
    with train(*BASELINE).artifact(artifacts.SPLIT) as path:
        found = json.loads(path.read_text())
    wanted = json.loads(stored(old["ids"]["baseline"], artifacts.SPLIT).read_text())
    assert found["folds"] == wanted["folds"]


def test_the_weights_of_assess_rate_as_before(old, monkeypatch, capsys):
    monkeypatch.setattr(bundled, "RATER", Path("assess.npz"))
    command("assess", "speech.wav", "--text=we", "--json")
    (found,) = json.loads(capsys.readouterr().out)
    for scale in ("fluency", "pronunciation"):
        assert found[scale] == pytest.approx(old["assessed"][scale], abs=0.02)
    assert found["words"][0]["phones"] == old["assessed"]["words"][0]["phones"]
