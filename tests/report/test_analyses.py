"""What a run logs, prints and reports, by the heads and speakers that its table has."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import record, tables
from sklearn.metrics import roc_auc_score

from preblock.labels import TYPES, UPCOMING
from preblock.metrics import resampling
from preblock.metrics.predictions import PAIR_COLUMNS, Predictions
from preblock.report import study_page
from preblock.report.analyses import BUILT_IN, CLIPS, analysis_of, sections_of
from preblock.report.analysis import Analysis

OWN_COLUMNS = ["clip", "episode", "speaker", "group", "part", "event", "target"]


def changed(run, change):
    table, labels = run.predictions.table, run.predictions.labels
    return replace(run, predictions=Predictions(change(table), labels))


def printed(run):
    return [" ".join(map(str, line)) for line in CLIPS.summary(run.predictions)[1]]


def test_a_run_is_known_by_its_family_tag():
    run = record(episodes=3)
    assert analysis_of(run) is CLIPS
    for analysis in BUILT_IN[1:]:
        assert analysis_of(replace(run, tags={"family": analysis.family})) is analysis


def test_a_users_own_task_gets_a_section_without_its_code(tmp_path):
    def figures(rows):
        return {"share": resampling.average(rows["event"], rows["group"]), "latest": 7}

    own, run = Analysis.of("words", figures), record(episodes=18)
    run = replace(run, predictions=Predictions(run.predictions.table.filter(OWN_COLUMNS)))
    metrics = own.metrics(run.predictions, "test")
    assert metrics["test/share"] == pytest.approx(run.predictions.test["event"].mean())
    assert [line[0] for line in own.summary(run.predictions, "test")[1]] == ["share", "latest"]
    run = replace(run, tags=run.tags | {"family": own.family}, metrics=metrics)
    study_page.write([run], tmp_path / "report.html", "", "", {})
    shown = pd.read_csv(tmp_path / "report_files/1-words-sep28k/figures.csv", index_col="figure")
    assert shown.loc["latest", "value"] == 7
    assert shown.loc["share", "low"] == round(metrics["test_interval/share_low"], 4)


def test_clips_with_no_pairs_show_detection_alone(tmp_path):
    def detection_only(table):
        """The network still gives a preblock logit, which nothing trained."""
        gone = [*PAIR_COLUMNS, "preblock_score", "input_label", *table.filter(like="_rate")]
        return table.drop(columns=gone, errors="ignore")

    run = changed(record(episodes=18), detection_only)
    test, metrics = run.predictions.test, CLIPS.metrics(run.predictions)
    assert metrics["test/event_auc"] == pytest.approx(roc_auc_score(test.event, test.event_score))
    assert all(key.split("/")[1].startswith("event_") for key in metrics)
    assert len(printed(run)) == 2
    study_page.write([run], tmp_path / "report.html", "", "", {})
    assert [path.stem for path in tmp_path.glob("report_files/*/*.csv")] == ["event"]
    assert "pairs" not in (tmp_path / "report.html").read_text()

    both = tables(run, record("predictor", episodes=18))
    assert [row["model"] for row in both["event"].rows] == ["baseline", "predictor"]
    assert [row["model"] for row in both["preblock"].rows] == ["predictor"]
    assert "ablations" not in both


@pytest.mark.parametrize("parts", [["val"], ["val", "test"]])
def test_a_head_kept_from_another_run_is_judged_only_where_there_are_pairs(parts):
    def unpaired(table):
        table = table.copy()
        table.loc[table["part"].isin(parts), ["preblock", *UPCOMING]] = np.nan
        return table

    run = changed(record(episodes=6), unpaired)
    found, judged = tables(run), "test" not in parts
    assert (
        ("precursor" in found) == ("test/preblock_auc" in CLIPS.metrics(run.predictions)) == judged
    )
    assert not found.keys() & {"catch_rates", "calibration", "beyond_rate"}


def test_only_the_types_that_have_labels_are_shown():
    def blocks_only(table):
        table = table.assign(block_score=table["event_score"], preblock_word_rep=np.nan)
        return table.drop(columns=[*TYPES[1:], *UPCOMING[1:3], UPCOMING[4]])

    run = changed(record(episodes=18), blocks_only)
    found = tables(run)
    assert [row["head"] for row in found["by_head"].rows] == ["event", "block"]
    assert [row["upcoming"] for row in found["by_type"].rows] == ["block"]
    assert not any(name in key for key in CLIPS.metrics(run.predictions) for name in TYPES[1:])


def test_a_model_that_only_remembers_its_speakers_fails_on_new_ones():
    def remembering(table):
        known = (table["episode"].astype(int) % 3).map({0: True, 1: False}).astype("boolean")
        noise = np.random.default_rng(0).random(len(table))
        score = np.where(known.fillna(True), (table["event"] + noise) / 2, noise)
        return table.assign(speaker_in_training=known, event_score=score)

    run = changed(record(episodes=54), remembering)
    new = run.predictions.test.query("episode.astype('int') % 3 == 1")
    metrics = CLIPS.metrics(run.predictions)
    wanted = roc_auc_score(new["event"], new["event_score"])
    assert metrics["test/event_auc_new_speakers"] == pytest.approx(wanted)
    assert wanted < 0.55 < 0.8 < metrics["test/event_auc"]
    assert metrics["test_detail/clips_with_speaker_in_training"] == 720
    sentence = "720 of 2,160 test clips have a speaker in training, and 720 have no named speaker"
    assert sentence in printed(run)[0]
    (section,) = sections_of([run], {})
    assert f"{sentence}." in CLIPS.describe(section)[2]
    (row,) = tables(run)["event"].rows
    assert (row["new speakers only"].value, row["their rows"]) == (pytest.approx(wanted), 720)


def test_within_speaker_auc_leaves_out_pairs_that_change_speaker():
    run = record(speakers=6, episodes=18)
    pairs, speaker = run.predictions.pairs, run.predictions.labels["speaker"]
    same = pairs[pairs["speaker"] == speaker[pairs["target"]].to_numpy()]
    assert 0 < len(same) < len(pairs)
    aucs, weights = zip(
        *(
            (roc_auc_score(own.preblock, own.preblock_score), own.preblock.value_counts().prod())
            for _, own in same.groupby("speaker")
            if own["preblock"].nunique() == 2
        ),
        strict=True,
    )
    assert CLIPS.metrics(run.predictions)["test/preblock_auc_within_speaker"] == pytest.approx(
        np.average(aucs, weights=weights)
    )


def test_within_speaker_auc_stands_beside_every_prediction_figure():
    found = tables(record(speakers=2, episodes=18), record("other", 1, speakers=2, episodes=18))
    for name in ("preblock", "precursor", "ablations", "beyond_rate", "by_type", "by_gap"):
        assert any("within speaker" in each.replace("-", " ") for each in found[name].columns), name
    rows = {row["model"]: row for row in found["precursor"].rows}
    rate, episode = (rows[f"labels only: {unit}'s event rate"] for unit in ("speaker", "episode"))
    assert rate["pooled"].value > episode["pooled"].value + 0.03
    assert rate["note"].endswith("within speaker 0.00 to 0.00")  # it leaves out only the target
