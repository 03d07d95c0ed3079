import os

import pandas as pd
import pytest
from helpers import RATE, encode, tone, train
from praatio import textgrid
from pympi import Eaf

from preblock import PreblockError
from preblock.corpora import annotated
from preblock.corpora.audit import audit
from preblock.inference import bundled
from preblock.labels import TYPES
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
        ("talk.txt", "0;9;reviewed\n", "with tabs between"),
        ("talk.TextGrid", "File type", "not a TextGrid"),
    ],
)
def test_bad_files_are_named(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(PreblockError, match=message):
        annotated.read(folder)


@pytest.mark.parametrize("text", ["reviewed AB", "Reviewed by AB", "AB_reviewed", "checked 5/1"])
def test_reviewed_as_people_type_it(folder, text):
    (folder / "talk.txt").write_text(f"0\t6\t{text}\n1\t2\tBlocks\n9\t20\tnot reviewed\n")
    assert annotated.read(folder).clips["block"].tolist() == [1, 0]
    (folder / "talk.txt").unlink()
    write_textgrid(grid := folder / "talk.TextGrid", [(1, 2, "block")], [(0, 6, "x"), (6, 9, "no")])
    grid.write_text(grid.read_text().replace('"reviewed"', f'"{text}"'))
    assert annotated.read(folder).clips["block"].tolist() == [1, 0]


def test_corrections_in_elan(folder):
    document = Eaf()
    for tier, start_ms, end_ms, text in [
        ("events", 3500, 4000, "block"),
        ("reviewed", 0, 6000, ""),
    ]:
        document.add_tier(tier)
        document.add_annotation(tier, start_ms, end_ms, text)
    document.to_file(str(folder / "talk.eaf"))
    assert annotated.read(folder).clips["block"].tolist() == [0, 1]


def test_every_file_that_is_left_out_is_named(folder, capsys):
    for name in ("alone.wav", "short.wav", "unchecked.wav", "talk.flac", "cafe\u0301.wav"):
        (folder / name).symlink_to(folder / "talk.wav")
    ends_s = {"talk": 3, "caf\xe9": 3, "short": 0.5, "talk (1)": 3}
    for name, end_s in ends_s.items():
        (folder / f"{name}.txt").write_text(f"0\t{end_s}\treviewed\n")
    write_textgrid(folder / "unchecked.TextGrid", MARKS, [])
    assert len(annotated.read(folder).clips) == 2
    assert capsys.readouterr().err.splitlines() == [
        "Not using alone.wav: no TextGrid, EAF or labels of the same name lie beside it",
        "Not using short.wav: every reviewed span of short.txt is under 1 s",
        "Not using talk (1).txt: no recording of the same name lies beside it",
        "Not using talk.flac: talk.txt is taken to review talk.wav",
        "Not using unchecked.wav: unchecked.TextGrid marks no span as reviewed",
    ]


def test_a_folder_is_a_speaker_and_an_unmarked_type_is_unknown(tmp_path):
    for name in ("P1/a", "P1/later/b", "P2/a"):
        encode(tmp_path / f"{name}.wav", tone(3))
        (tmp_path / f"{name}.txt").write_text("0\t3\treviewed\n1\t2\tblock\n")
    clips = annotated.read(tmp_path).clips
    assert clips["speaker"].tolist() == ["p1", "p1", "p2"]
    assert clips[["event", "block", "prolongation", "sound_rep"]].count().tolist() == [3, 3, 0, 0]
    assert annotated.read(tmp_path, speaker_folders=False).clips["speaker"].isna().all()


def test_corrections_recalibrate_the_bundled_model(simulated, tmp_path):
    """Only blocks are marked, so the other types' heads must stay as they are."""
    said = pd.read_csv(simulated.root / "words.csv").query("Kind == 'block'")
    for (show, episode), rows in said.groupby(["Show", "EpId"]):
        (tmp_path / f"{show}{episode}.wav").symlink_to(
            simulated.root / f"wavs/{show}/{episode}.wav"
        )
        marks = [(row.Start / RATE, row.Stop / RATE, row.Kind) for row in rows.itertuples()]
        write_textgrid(tmp_path / f"{show}{episode}.TextGrid", marks, [(0, 60, "yes")], 60)
    options = [
        "experiment=stream",
        "init_from=stream",
        "corpus=annotated",
        f"corpus.root={tmp_path}",
    ]
    run = train(*options, "recalibrate=true", "robustness_clips=0")
    before, after = Checkpoint.load(bundled.checkpoint_path("stream")), artifacts.checkpoint(run)
    assert all((after.weights[name] == each).all() for name, each in before.weights.items())
    assert list(after.calibration) == list(before.calibration)
    for values in ("calibration", "thresholds"):
        old, new = getattr(before, values), getattr(after, values)
        assert {head for head in TYPES if new[head] != old[head]} == {"block"}


def test_names_in_latin_1_give_the_same_clips(folder):
    write_textgrid(folder / "talk.TextGrid", MARKS, REVIEWED)
    wanted, root = audit(annotated.read(folder)), folder / os.fsdecode(b"\xe9t\xe9")
    root.mkdir()
    for suffix in (".wav", ".TextGrid"):
        (folder / f"talk{suffix}").rename(root / (os.fsdecode(b"caf\xe9") + suffix))
    found = audit(annotated.read(root))
    assert set(found["episode"]) == {"café.wav"}
    assert [span.digest for span in found["span"]] == [span.digest for span in wanted["span"]]
