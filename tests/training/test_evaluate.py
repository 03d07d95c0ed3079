from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import RATE, cli, train
from sklearn.metrics import roc_auc_score

from preblock.corpora import manifest, simulator
from preblock.training import artifacts, reporting
from preblock.training.evaluate import evaluate, score_utterances
from preblock.training.store import Store


@pytest.fixture
def utterances(tmp_path):
    """Spans of unseen voices, in which the utterances with events are the longer ones."""
    clips = simulator.read(episodes=12, clips_per_episode=4, seed=5).clips
    end_s = clips["stop"] / RATE - (1 - clips["event"]) * np.linspace(0.1, 2.9, len(clips))
    columns = {"audio": clips["recording"], "start_s": clips["start"] / RATE, "end_s": end_s}
    table = clips[["speaker", "event"]].assign(**columns)
    table.to_csv(tmp_path / "manifest.csv", index=False)
    return table


def test_evaluate_logs_to_the_run_and_reaches_the_report(baseline, utterances, tmp_path):
    result = cli("evaluate", baseline.id, "manifest", tmp_path)
    assert "preblock head used as a detector" in result.stdout, result.stderr
    run = Store().find(baseline.id)
    table = artifacts.table(run, "evaluations/manifest.parquet")
    assert run.metrics["manifest/event_auc"] == pytest.approx(
        roc_auc_score(table["event"], table["event_score"])
    )
    assert run.metrics["manifest/length_auc"] == 1
    assert table["preblock"].count() == 12 * 3
    reporting.write_report([run], tmp_path / "report.html")
    assert pd.read_csv(next(tmp_path.glob("report_files/*/cross_corpus.csv")))["speakers"][0] == 12


def test_a_second_manifest_gets_a_table_of_its_own(utterances, tmp_path):
    run = train()
    for rows in (utterances, utterances[:20], utterances):
        rows.to_csv(tmp_path / "manifest.csv", index=False)
        evaluate(run, manifest.read(tmp_path))
    tables = {Path(name).stem: artifacts.table(run, name) for name in run.listing("evaluations")}
    assert sorted(map(len, tables.values())) == [20, 48]
    assert {f"{name}/event_auc" for name in tables} <= set(Store().find(run.id).metrics)


def test_a_score_does_not_depend_on_the_other_utterances(baseline, utterances, tmp_path):
    checkpoint = artifacts.checkpoint(baseline)
    together = score_utterances(checkpoint, manifest.read(tmp_path)).set_index("clip")
    utterances.query("event == 0").tail(1).to_csv(tmp_path / "manifest.csv", index=False)
    alone = score_utterances(checkpoint, manifest.read(tmp_path)).iloc[0]
    assert alone.event_score == together.loc[alone["clip"], "event_score"]


def test_episodes_that_the_model_trained_on_are_left_out(baseline, simulated):
    table, stored = (
        score_utterances(artifacts.checkpoint(baseline), simulated),
        artifacts.predictions(baseline).table,
    )
    stored = stored.set_index("clip").loc[table["clip"]]
    assert len(table) < len(simulated.clips)
    np.testing.assert_allclose(table["event_score"], stored["event_score"], atol=1e-4)
