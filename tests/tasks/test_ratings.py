import json
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import python, report_tables, run, tone

from preblock import PreblockError, audio
from preblock.corpora import lexicon
from preblock.data.dataset import Dataset
from preblock.data.module import CorpusDataModule
from preblock.files import write_text
from preblock.inference import stored_weights
from preblock.inference.rater import Rater
from preblock.labels import SCALES
from preblock.tasks import run_files
from preblock.tasks.fluency import articulation
from preblock.tasks.fluency.svm import FunctionalsSvm
from preblock.training import artifacts
from preblock.training.store import Store

TINY_CNN = [
    "split=episode",
    "preset=small",
    "trainer.max_epochs=2",
    "optimizer.lr=0.003",
    "task.windows_per_epoch=320",
    "task.test_windows=4",
    "model.network.layers=[[16,30,10,8],[16,7,4,2]]",
]


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    """A planted signal: the higher the tone, the higher the rating, and only the highest blocks."""
    root, rng, rows = tmp_path_factory.mktemp("rated"), np.random.default_rng(0), []
    for speaker, level in np.ndindex(12, 3):
        sound = tone(rng.uniform(0.4, 0.6), [150, 700, 3000][level] * rng.uniform(0.98, 1.02))
        audio.write_wav(root / f"{speaker}-{level}.wav", [sound + rng.normal(0, 0.01, len(sound))])
        rows.append(
            [f"{speaker}-{level}.wav", speaker, 1 + 2 * level, 1 + 2 * level, int(level == 2)]
        )
    columns = ["audio", "speaker", "rating_a", "rating_b", "block"]
    pd.DataFrame(rows, columns=columns).to_csv(root / "manifest.csv", index=False)
    return ["corpus=manifest", f"corpus.root={root}"]


def test_every_kind_of_fluency_system_finds_a_planted_signal(rated, simulated_phones):
    cnn = [*TINY_CNN, "batch_size=16"]
    runs = [
        run("experiment=fluency_functionals", *rated, "split.folds=3"),
        run("experiment=fluency_boaw_system", *rated, "split.folds=3", "task.words=6"),
        run("experiment=fluency_zff_seg", *rated, *cnn),
        run(
            "experiment=fluency_artic",
            *rated,
            *cnn,
            f"reference.root={simulated_phones.root}",
            "task.categories=[manner,vowel]",
        ),
    ]
    assert [each.metrics["test/fluency_pearson"] > 0.8 for each in runs] == [True] * 4
    table = artifacts.table(runs[0], artifacts.PREDICTIONS)
    assert (len(table), table.groupby("speaker")["fold"].nunique().max()) == (36, 1)
    tables = report_tables(*runs)
    assert len(tables["fluency"]) == 6
    assert tables["floor"]["Pearson"][1] == 1
    assert len(tables["response"]) == 3


def test_two_processes_train_one_network_on_utterances(rated):
    settings = ["experiment=fluency_raw_seg", *rated, *TINY_CNN, "batch_size=8"]
    result = python("-m", "preblock.train", *settings, "trainer=ddp", "trainer.accelerator=cpu")
    assert result.returncode == 0, result.stderr
    (found,) = Store().trained(None)
    assert found.metrics["test/fluency_pearson"] > 0.8
    assert result.stderr.count(f"epoch  2/2  train/loss {found.metrics['train/loss']:.3f}") == 1


def test_a_fold_with_one_class_is_refused(rated, tmp_path):
    shutil.copytree(rated[1].partition("=")[2], root := tmp_path / "same")
    pd.read_csv(root / "manifest.csv").assign(rating_a=3, rating_b=3).to_csv(root / "manifest.csv")
    with pytest.raises(PreblockError, match="one class of fluency level"):
        run("experiment=fluency_functionals", "corpus=manifest", f"corpus.root={root}")


def test_the_rubric_gives_fluency_levels_where_nobody_rated(rated, tmp_path):
    shutil.copytree(rated[1].partition("=")[2], root := tmp_path / "counted")
    table = pd.read_csv(root / "manifest.csv")
    blocks = table["rating_a"].map({1: 2, 3: 1, 5: 0})  # in four words: a half, a quarter, none
    table[["audio", "speaker"]].assign(text="a b c d", block=blocks).to_csv(root / "manifest.csv")
    corpus = ["corpus=manifest", f"corpus.root={root}", "corpus.counts=true", "split.folds=3"]
    found = run("experiment=fluency_functionals", *corpus)
    rows = artifacts.table(found, artifacts.PREDICTIONS).set_index("clip")
    assert rows["level"][table["audio"]].tolist() == (3 - blocks).tolist()
    assert found.metrics["test/fluency_pearson"] > 0.8


def test_layers_are_tested_on_another_corpus_by_its_own_labels(rated, tiny_models, tmp_path):
    """There the lowest tone is the one that blocks, so every block is missed."""
    table = pd.read_csv(source := Path(rated[1].partition("=")[2], "manifest.csv"))
    for name in table["audio"]:
        audio.write_wav(tmp_path / name, [0.9 * audio.load(source.with_name(name))])
    table["speaker"], table["block"] = table["speaker"] + 100, table["rating_a"].eq(1).astype(int)
    table.to_csv(tmp_path / "manifest.csv")
    other = ["corpus@test_corpus=manifest", f"test_corpus.root={tmp_path}", "split.folds=3"]
    model = f"model.front_end.hub_id={tiny_models['wav2vec2']}"
    found = run("experiment=layer_svm", *rated, model, *other)
    assert found.metrics["other_corpus/block_f1"] < 0.1 < 0.9 < found.metrics["test/block_f1"]
    report_tables(found)
    assert len(list(Path("report_files").iterdir())) == 2


def test_the_heads_of_assess_learn_a_planted_rating_of_sentences_and_passages(tmp_path):
    scores, lists = {}, defaultdict(str)
    for speaker, number in np.ndindex(12, 5):
        clip, part = f"{speaker}{number}", "test" if speaker < 3 else "train"
        hz, rating = [(150, 3), (700, 6), (3000, 9)][speaker % 3]
        sound = np.pad(tone(0.5, hz + speaker + 3 * number), 4000)
        audio.write_wav(tmp_path / f"WAVE/{clip}.wav", [sound])
        word = {"text": "WE", "accuracy": rating, "phones": ["W", "IY0"]}
        word["phones-accuracy"] = [2, rating / 5]
        scores[clip] = {"accuracy": 12 - rating, "fluency": rating, "words": [word]}
        lists[f"{part}/utt2spk"] += f"{clip} {speaker}\n"
        lists[f"{part}/text"] += f"{clip} WE\n"
        lists[f"{part}/wav.scp"] += f"{clip} WAVE/{clip}.wav\n"
        lists["resource/text-phone"] += f"{clip}.0 W_B IY0_E\n"
    for name, text in (lists | {"resource/scores.json": json.dumps(scores)}).items():
        write_text(tmp_path / name, text)
    settings = [f"corpus.root={tmp_path}", "~corpus@reference", "trainer.max_epochs=1"]
    settings += ["model.front_end._target_=tiny.MelFrames", "task.penalty=1"]
    found = run("experiment=assess", *settings)
    for key in ("pearson_with_median", "passage_pearson"):
        assert min(found.metrics[f"test/{scale}_{key}"] for scale in SCALES) > 0.9
    assert report_tables(found)["passages"]["passages"].tolist() == [6, 6]
    with found.artifact(run_files.weights_name()) as path:
        rater = Rater.from_arrays(stored_weights.load(path)[0])
    assert rater.passage_weight.shape == rater.weight.shape


def test_a_stopped_run_does_not_fit_its_finished_folds_again(rated, monkeypatch):
    fit, fitted = FunctionalsSvm.fit, []

    def stopping_once(self, fold):
        fitted.append(fold.name)
        if len(fitted) == 2:
            raise KeyboardInterrupt
        return fit(self, fold)

    monkeypatch.setattr(FunctionalsSvm, "fit", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        run("experiment=fluency_functionals", *rated, "split.folds=3")
    found = run("experiment=fluency_functionals", *rated, "split.folds=3")
    assert fitted == ["fold0", "fold1", "fold1", "fold2"]
    assert len(artifacts.table(found, artifacts.PREDICTIONS)) == 36


def test_layers_are_chosen_on_validation(rated, tiny_models):
    model = f"model.front_end.hub_id={tiny_models['wav2vec2']}"
    found = run("experiment=layer_svm", *rated, model, "split.folds=3")
    assert min(found.metrics["test/block_f1"], found.metrics["test/block_f1_absent"]) > 0.9
    table = artifacts.table(found, artifacts.PREDICTIONS)
    chosen = table[table["chosen"]]
    assert len(chosen) == 36
    assert (chosen["val_f1"] == chosen["fold"].map(table.groupby("fold")["val_f1"].max())).all()
    assert report_tables(found)["by_layer"]["layer"].tolist() == [1, 2]


@pytest.mark.parametrize("supervision", ["text", "alignments"])
def test_gop_falls_where_the_speech_is_not_the_text(supervision, simulated_phones, tmp_path):
    """Half of the utterances are given another's text, and so have articulation errors."""
    phones, clips = simulated_phones.phones, simulated_phones.clips
    texts = phones.drop_duplicates(["clip", "word_number"]).groupby("clip")["word"].agg(" ".join)
    texts, wrong = clips["clip"].map(texts), clips.index % 2 == 1
    pd.DataFrame(
        {
            "audio": [shutil.copy(path, tmp_path) for path in clips["file"]],
            "speaker": clips["speaker"],
            "text": texts.mask(wrong, np.roll(texts, 1)),
            "substitution": 9 * wrong,
        }
    ).to_csv(tmp_path / "manifest.csv")
    settings = ["experiment=gop", "corpus=manifest", f"corpus.root={tmp_path}", "split=episode"]
    settings += [
        "split.test_share=0.3",
        "reference.seed=1",
        "task.best_share=0",
    ]
    settings += [f"task.supervision={supervision}"]
    settings += [
        "model.front_end._target_=tiny.MelFrames",
        "optimizer.lr=0.03",
        "trainer.max_epochs=12",
        "batch_size=4",
    ]
    found = run(*settings)
    assert found.metrics["test/gmm_gop_tau_rubric_3_level"] > 0.3
    with found.artifact(run_files.weights_name("holdout")) as path:
        assert stored_weights.load(path)[0]["phone_prior"].sum() == pytest.approx(1)
    assert report_tables(found)["gop_by_level"]["level"].tolist() == [1, 3]


def test_reference_speech_never_holds_a_test_speaker(simulated_phones):
    data = CorpusDataModule(None, None, None, 1, 0)
    data.reference = dataset = Dataset.of(simulated_phones)
    kept = data.reference_for(dataset.where(dataset.clips["number"] + dataset.clips.index == 0))
    assert set(dataset.speakers) - set(kept.speakers) == {dataset.speakers[0]}


def test_every_english_phone_has_a_class_of_each_kind():
    phones = {
        lexicon.unstressed(p) for ways in lexicon.entries().values() for p in ways[0].split()[:1]
    }
    for category, count in {"manner": 5, "place": 9, "height": 4, "vowel": 16}.items():
        assert len({articulation.classes_by_phone(category)[phone] for phone in phones}) == count
