import numpy as np
import pandas as pd
import pytest
from helpers import RATE, inside, tiny_whisper, train
from preblock.tasks.augmented import AugmentedTask

import preblock
from preblock import audio
from preblock.labels import TYPED_HEADS
from preblock.metrics import running_rate
from preblock.training import artifacts, reporting
from preblock.training.store import Store

pytestmark = pytest.mark.xdist_group("distilled")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("distilled")


@pytest.fixture(scope="module")
def encoder(tiny_models):
    return tiny_whisper(tiny_models["whisper"])


@pytest.fixture(scope="module")
def read_speech(folder, simulated):
    """Simulated clips in speechocean762's layout."""
    root = folder / "read"
    for part, first in (("train", 0), ("test", 40)):
        (root / part).mkdir(parents=True)
        clips = simulated.clips[first : first + 12]
        for name, file in zip(clips["clip"], clips["file"], strict=True):
            (root / f"{name}.wav").symlink_to(file)
        clips[["clip", "speaker"]].to_csv(
            root / part / "utt2spk", sep="\t", index=False, header=False
        )
    return root


@pytest.fixture(scope="module")
def stream(folder, encoder, read_speech):
    """The run, and the files that teacher and student were trained on."""
    given, original = [], AugmentedTask.windows_of

    def spy(self, spans, *front_end):
        if front_end:  # the robustness check gives none
            given.extend(span.path for span in spans if "/read/" not in span.path)
        return original(self, spans, *front_end)

    with inside(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(AugmentedTask, "windows_of", spy)
        sizes = ["model.network.narrow=24", "model.network.wide=24", "robustness_clips=20"]
        teacher = [f"teacher.model.{each}" for each in encoder]
        run = train(
            "experiment=stream",
            f"read_speech={read_speech}",
            "trainer.max_epochs=8",
            "task.label_weight=20",
            *sizes,
            *teacher,
            log_onnx=True,
        )
        return run, preblock.load(run.id), given


def test_the_student_learns_and_its_stream_gives_the_scores_that_were_judged(stream, simulated):
    run, model, _ = stream
    assert run.metrics["test/event_auc"] > 0.7
    assert model.description.outputs == [*TYPED_HEADS, "preblock_with_rate"]
    row = artifacts.predictions(run).test.iloc[5]
    episode = audio.load(simulated.root / f"wavs/{row.episode}.wav")
    last = model.scan(episode[row.stop - 9 * RATE : row.stop])[-1]
    for head in TYPED_HEADS:
        assert last.scores[head] == pytest.approx(row[f"{head}_score"], abs=5e-3)


def test_no_held_out_clip_reaches_teacher_or_student(stream, simulated):
    run, _, given = stream
    is_held_out = simulated.clips["clip"].isin(artifacts.predictions(run).table["clip"])
    assert set(given) == set(simulated.clips["file"][~is_held_out])


def test_the_graphs_running_rate_is_the_one_that_is_judged(stream, simulated):
    run, model, _ = stream
    checkpoint = artifacts.checkpoint(run)
    decisions = model.scan(audio.load(simulated.clips["recording"][0]))
    scores, platt = (
        pd.DataFrame([each.scores for each in decisions]),
        checkpoint.calibration["preblock"],
    )
    logits = np.log(scores["preblock"] / (1 - scores["preblock"]))
    table = pd.DataFrame(
        {
            "episode": "one",
            "stop": [each.time_s * RATE for each in decisions],
            "target_start": np.nan,
            "event_score": scores["event"],
            "preblock_logit": (logits - platt["intercept"]) / platt["slope"],
        }
    )
    rule = checkpoint.rate_rule | {"prior_windows": 12 * checkpoint.rate_rule["prior_windows"]}
    wanted = running_rate.scored(rule, table)["preblock_with_rate_score"]
    np.testing.assert_allclose(scores["preblock_with_rate"], wanted, atol=1e-3)


def test_sensitivities_and_their_cost_travel_with_the_model(stream):
    levels = stream[1].description.sensitivities
    assert [each["on"] for each in levels] == sorted((each["on"] for each in levels), reverse=True)
    assert {each["speakers"] for each in levels} == {2}
    assert stream[1].description.training_data["corpora"] == ["simulated", "speechocean762"]


def test_accurate_loads_reports_and_is_tuned_from_where_it_stands(
    stream, folder, encoder, simulated
):
    with inside(folder):
        options = [
            "experiment=accurate",
            "robustness_clips=20",
            *(f"model.{each}" for each in encoder),
        ]
        run = train(*options)
        row = artifacts.predictions(run).test.iloc[0]
        file = simulated.clips.set_index("clip").loc[row["clip"], "file"]
        assert preblock.load(run.id).score(file)["block"] == pytest.approx(
            row.block_score, abs=5e-3
        )
        stiff = ["task.penalty=1e12", "task.deviation_penalty=1e12"]
        tuned = train(*options, *stiff, f"init_from={run.id}")
        before, after = (
            artifacts.checkpoint(each).weights["heads.weight"] for each in (run, tuned)
        )
        assert before.abs().max() > 1e-3
        np.testing.assert_allclose(after, before, atol=1e-5)
        reporting.write_report(Store().trained(), folder / "report.html")
    for name, rows in (("by_head", 18), ("robustness", 12), ("with_rate", 3)):
        assert len(pd.read_csv(next(folder.glob(f"report_files/*/{name}.csv")))) == rows
