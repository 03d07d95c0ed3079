import pandas as pd
import pytest
from helpers import encode, tone

from preblock import PreblockError
from preblock.corpora import chat, disfluency_speech, libristutter, manifest
from preblock.corpora.audit import audit
from preblock.corpora.chat_codes import read_tier
from preblock.tasks.utterance_scoring import UtteranceScoring

TRANSCRIPT = """@UTF8
@Begin
@Languages:\teng
@Participants:\tCHI Target_Child, INV Investigator
@ID:\teng|x|CHI|||||Target_Child|||
@ID:\teng|x|INV|||||Investigator|||
@Media:\t08f, video
*CHI:\tI like s:paghetti . \x150_1000\x15
*INV:\t&+re really ? \x151000_2000\x15
*CHI:\tyes I
\t&+d do . \x152000_3500\x15
*CHI:\tgonna [: going to] eat . \x154000_5000\x15
*CHI:\tuntimed .
@End
"""


def test_chat_keeps_cohorts_apart_and_finds_the_right_media(tmp_path):
    for cohort in ("Voices-CWS", "Voices-AWC"):
        (tmp_path / cohort).mkdir()
        (tmp_path / cohort / "08f.cha").write_text(TRANSCRIPT, newline="\r\n")
    encode(tmp_path / "Voices-CWS/08f.mp4", tone(6), codec="aac")
    corpus = chat.read(tmp_path)
    assert corpus.restricted
    assert corpus.clips["show"].value_counts().to_dict() == {
        "adults who clutter": 4,
        "children who stutter": 4,
    }
    rows = UtteranceScoring(seed=0, model={}, accelerator="cpu").prepare(corpus).clips
    assert set(rows["show"]) == {"children who stutter"}
    assert rows[["start", "stop", "event"]].to_numpy().tolist() == [
        [0, 16000, 1],
        [32000, 56000, 1],
        [64000, 80000, 0],
    ]
    assert rows["preblock"].fillna(-1).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    "tier", ["casa@s:spa .", "wanna [: want to] .", "a (1:05.2) b", "&=laughs:loud", "&*INV:yes"]
)
def test_other_colons_are_not_prolongations(tier):
    assert read_tier(f"m:y {tier}").codes["prolongation"] == 1


def test_every_real_chat_file_reads(real_data):
    clips = chat.read(real_data / "chat").clips
    assert clips["episode"].nunique() > 200
    assert 0 < clips["event"].sum() < len(clips) / 4


def test_real_libristutter_annotations(real_data):
    clips = libristutter.read(real_data / "libristutter").clips.set_index("clip")
    texts = {path.stem: path.read_text() for path in (real_data / "libristutter").rglob("*.csv")}
    assert clips["event"].to_dict() == {name: "STUTTER" in text for name, text in texts.items()}
    assert clips.loc["87-121553-0067", ["speaker", "prolongation"]].tolist() == ["87", 1]


def test_disfluency_speech_unpacks_its_audio(tmp_path):
    sound = {
        "bytes": encode(tmp_path / "a.wav", tone(1, rate=22050), 22050).read_bytes(),
        "path": "a.wav",
    }
    texts = ["{F uh, } yes", "[ and, + and ] so", "{C but } no <laughter>"]
    pd.DataFrame({"audio": [sound] * 3, "transcript_annotated": texts}).to_parquet("train.parquet")
    clips = audit(disfluency_speech.read(tmp_path))
    assert clips["event"].tolist() == [1, 1, 0]
    assert [span.stop for span in clips["span"]] == [16000] * 3


def test_a_manifest_of_files_and_spans(tmp_path):
    encode(tmp_path / "takes/a.wav", tone(5))
    (tmp_path / "Manifest.csv").write_text(
        "Audio;Speaker;start_s;end_s;Block;word_rep\n"
        "takes\\a.wav;P1;2,5;4;yes;\ntakes/a.wav;p1;0;1;;1\ngone.wav;p2;;;0;0\n"
    )
    clips = audit(manifest.read(tmp_path))
    assert clips[["speaker", "start", "event", "audio"]].to_numpy().tolist() == [
        ["p2", 0, 0, "missing"],
        ["p1", 0, 0, "ok"],
        ["p1", 40000, 1, "ok"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("audio,speaker\na.wav,p", "no labels"),
        ("audio,block\na.wav,1", "no column speaker"),
        ("audio,speaker,block\na.wav,p,2", "min_votes"),
        ("audio,speaker,block,start_s,end_s\na.wav,p,1,3,2", "line 2: start_s"),
        ("audio,speaker,block,start_s\na.wav,p,1,3", "line 2: start_s"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, text, message):
    (tmp_path / "manifest.csv").write_text(text)
    with pytest.raises(PreblockError, match=message):
        manifest.read(tmp_path)
