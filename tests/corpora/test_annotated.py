import pandas as pd
import pytest
from helpers import RATE, encode, tone, train
from praatio import textgrid

from preblock import PreblockError
from preblock.corpora import annotated
from preblock.inference import bundled
from preblock.tasks.checkpoint import Checkpoint
from preblock.training import artifacts

MARKS = [(1, 2, "Block"), (5.9, 7, "sound repetition"), (20, 21, "prolongation"), (31, 32, "event")]
REVIEWED = [(0, 10.5, "ok"), (30, 33.5, "x")]


def write_textgrid(path, marks, reviewed, length_s=40):
    grid = textgrid.Textgrid()
    for name, entries in (("events", marks), ("reviewed", reviewed), ("notes", [(1, 2, "hm")])):
        grid.addTier(textgrid.IntervalTier(name, entries, 0, length_s))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


@pytest.fixture
def folder(tmp_path):
    encode(tmp_path / "talk.wav", tone(40))
    return tmp_path


def test_only_reviewed_spans_become_labels(folder):
    write_textgrid(folder / "talk.TextGrid", MARKS, REVIEWED)
    clips = annotated.read(folder).clips
    assert (clips[["start", "stop"]] / RATE).to_numpy().tolist() == [
        [0, 3],
        [3, 6],
        [6, 9],
        [9, 10.5],
        [30, 33],
    ]
    assert clips["event"].tolist() == [1, 0, 1, 0, 1]
    assert clips["sound_rep"].fillna(-1).tolist() == [0, 0, 1, 0, -1]
    assert clips["interjection"].isna().all()


def test_audacity_labels_and_praats_utf16_give_the_same_clips(folder):
    write_textgrid(grid := folder / "talk.TextGrid", MARKS, REVIEWED)
    wanted = annotated.read(folder).clips
    grid.write_text(grid.read_text().replace("hm", "é"), encoding="utf-16")
    pd.testing.assert_frame_equal(annotated.read(folder).clips, wanted)
    lines = [*MARKS, *((start, end, "Reviewed") for start, end, _ in REVIEWED)]
    text = "".join(f"{a}\t{b}\t{label}\r\n\\\t0\t99\r\n".replace(".", ",") for a, b, label in lines)
    (folder / "talk.txt").write_text(text)
    with pytest.raises(PreblockError, match="keep one"):
        annotated.read(folder)
    grid.unlink()
    pd.testing.assert_frame_equal(annotated.read(folder).clips, wanted)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("talk.txt", "1\t2\tblock\n", "no recording has a reviewed span"),
        ("talk.txt", "1\t2\tblok\n0\t9\treviewed\n", "'blok' at 1.0 s"),
        ("talk.txt", "1\tblock\n0\t9\treviewed\n", "line 1"),
        ("talk.txt", "0\t9e9\treviewed\n", "runs from"),
        ("talk.TextGrid", "File type", "not a TextGrid"),
    ],
)
def test_bad_files_are_named(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(PreblockError, match=message):
        annotated.read(folder)


def test_corrections_recalibrate_the_bundled_model(simulated, tmp_path):
    said = pd.read_csv(simulated.root / "words.csv").query(
        "Kind in ('block', 'prolongation', 'sound_rep')"
    )
    for (show, episode), rows in list(said.groupby(["Show", "EpId"]))[:6]:
        (tmp_path / f"{show}{episode}.wav").symlink_to(
            simulated.root / f"wavs/{show}/{episode}.wav"
        )
        marks = [(row.Start / RATE, row.Stop / RATE, row.Kind) for row in rows.itertuples()]
        write_textgrid(tmp_path / f"{show}{episode}.TextGrid", marks, [(0, 30, "yes")], 60)
    options = [
        "experiment=stream",
        "init_from=stream",
        "corpus=annotated",
        f"corpus.root={tmp_path}",
    ]
    run = train(*options, "recalibrate=true", "robustness_clips=0")
    before, after = Checkpoint.load(bundled.checkpoint_path("stream")), artifacts.checkpoint(run)
    assert all((after.weights[name] == each).all() for name, each in before.weights.items())
    assert after.calibration["event"] != before.calibration["event"]
    assert "interjection" not in after.calibration
