import json

import numpy as np
import pandas as pd
import pytest
from helpers import cli, encode, tone

from preblock import PreblockError, audio
from preblock.corpora import libristutter, switchboard, timestamped
from preblock.corpora.audit import audit
from preblock.corpora.chat_codes import read_tier
from preblock.corpora.disfluency_speech import read_markup
from preblock.corpora.words import is_disfluent
from preblock.data.dataset import Dataset
from preblock.data.description import describe

WORDS = """,segid,wordstart,wordend,word,fp,rp,rv,pw
0,24fa_000,0.0,0.5,um,1,0,0,0
1,24fa_000,0.5,0.75,b,0,1,0,1
2,24fa_000,0.75,1.0,b,0,1,0,1
3,24fa_000,1.0,2.0,ball,0,0,0,0
"""
CALLS = """fname,speaker,seg_idx,word_idx,word,start,end,FP,RP,RV,RS,PW
sw2005.trans,A,1,1,i,10.5,10.75,0,0,0,0,0
sw2005.trans,A,1,0,i,10.0,10.25,0,1,0,0,0
sw4010.trans,B,12,0,well,3.0,3.5,0,0,0,1,0
"""


@pytest.fixture
def root(tmp_path):
    encode(tmp_path / "audio/24fa_000.wav", tone(2))
    (tmp_path / "24fa_000.csv").write_text(WORDS)
    (tmp_path / "metadata.csv").write_text(
        "segid,segstart,segend,verbatim,intended\n24fa_000,5,7,um b b ball,ball\n"
    )
    (tmp_path / "speakers.csv").write_text("speaker,severity\n24FA,Mild\n")
    return tmp_path


def shown(said):
    return " ".join("/".join([each.word, *sorted(each.flags)]) for each in said)


def test_timestamped_gives_words_events_and_rates(root):
    corpus = timestamped.read(root)
    assert corpus.restricted
    assert corpus.clips[["speaker", "severity", "event"]].to_numpy().tolist() == [
        ["24fa", "mild", 1]
    ]
    assert corpus.timeline.events.to_numpy().tolist() == [["24fa_000", 0.5, 1.0]]
    rates = describe(corpus)["word_rates"]
    assert rates["rp"] == {"count": 2, "per_100_words": 50, "per_second": 1}
    assert rates["any"]["count"] == 3


def test_timestamped_segments_are_cut_from_the_whole_interview(root):
    (root / "audio/24fa_000.wav").unlink()
    whole = encode(root / "audio/24FA.wav", tone(9))
    assert audit(timestamped.read(root))["span"][0][:3] == (str(whole), 80_000, 112_000)


def test_a_word_table_from_a_spreadsheet_reads_the_same(root):
    clean = timestamped.read(root).words
    saved = WORDS.replace(",", ";").replace(".", ",").replace("word", "Word").replace(";1", ";TRUE")
    text = "Words;;\n\n" + saved.replace("TRUE,0", "1,0") + ";;;\n"
    (root / "24fa_000.csv").write_text(text, "utf-8-sig", newline="\r\n")
    pd.testing.assert_frame_equal(timestamped.read(root).words, clean)


def test_words_are_put_in_order_of_time_and_other_units_are_refused(root):
    clean, (header, *rows) = timestamped.read(root).words, WORDS.splitlines()
    (root / "24fa_000.csv").write_text("\n".join([header, *rows[::-1]]))
    pd.testing.assert_frame_equal(timestamped.read(root).words, clean)
    (root / "24fa_000.csv").write_text(WORDS.replace("1.0,2.0", "1000,2000"))
    with pytest.raises(PreblockError, match=r"line 5: wordstart '1000' is not seconds"):
        timestamped.read(root)


def test_a_switchboard_word_that_is_listed_twice_is_refused(tmp_path):
    (tmp_path / "transcripts.csv").write_text(CALLS + CALLS.splitlines()[1])
    with pytest.raises(PreblockError, match=r"line 5: .* twice"):
        switchboard.read(tmp_path)


def test_faults_are_named_with_their_file_and_line(root):
    (root / "audio/24fa_000.wav").unlink()
    with pytest.raises(
        PreblockError, match=r"metadata.csv, line 2: the audio of 24fa_000 is missing"
    ):
        Dataset.of(timestamped.read(root))
    (root / "24fa_000.csv").write_text(WORDS.replace("0.75,1.0", "0.75,0.7"))
    with pytest.raises(PreblockError, match=r"24fa_000.csv, line 4: .* ends before it starts"):
        timestamped.read(root)
    (root / "metadata.csv").write_text("segid,segstart,segend\n")
    with pytest.raises(PreblockError, match="lists no segments"):
        timestamped.read(root)


def test_switchboard_times_run_from_the_segment_and_restarts_are_not_scored(tmp_path):
    (tmp_path / "transcripts.csv").write_text(CALLS)
    encode(tmp_path / "wav/sw2005_A001.wav", tone(0.75, rate=8000), 8000)
    encode(tmp_path / "wav_sil/sw2005_A001.wav", tone(0.85, rate=8000), 8000)
    corpus = switchboard.read(tmp_path)
    assert corpus.words[["start_s", "end_s", "rp"]].to_numpy().tolist() == [
        [0, 0.25, 1],
        [0.5, 0.75, 0],
        [0, 0.5, 0],
    ]
    assert is_disfluent(corpus.words).tolist() == [True, False, False]
    assert corpus.clips["part"].tolist() == ["train", "test"]
    assert len(audio.load(corpus.clips["file"][0])) == 12_000


@pytest.mark.parametrize(
    ("tier", "words"),
    [
        ("&-um <it's a> [/] it's a dog .", "um/fp it's/rp a/rp it's a dog"),
        ("<I wanted> [//] &-uh I got &+sn it", "i/rv wanted/rv uh/fp i got sn/pw/rv it"),
        ("a ↫r-r↫rabbit xxx &=laughs no [x 3]", "a r/pw/rp r/pw/rp rabbit no/rp no/rp no"),
    ],
)
def test_chat_gives_the_same_flags(tier, words):
    assert shown(read_tier(tier).said) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{D Well, } [ and, + {F uh, } and ] so <laughter>", "well and/rp uh/fp and so"),
        (
            "[ it was, + {E I mean, } we were ] [ th-, + there ]",
            "it/rv was/rv i/rv mean/rv we were th-/pw/rp there",
        ),
        ("[ [ I, + I, ] + I ] do", "i/rp i/rp i do"),
    ],
)
def test_disfluency_speech_gives_the_same_flags(text, words):
    assert shown(read_markup(text)) == words


def test_real_libristutter_is_described_and_its_marker_is_no_word(real_data):
    root = real_data / "libristutter"
    markers = sum(path.read_text().count("STUTTER,") for path in root.rglob("*.csv"))
    found = json.loads(cli("describe", "libristutter", root, "--json").stdout)
    assert found["word_rates"]["any"]["count"] == markers
    words = libristutter.read(root).words
    assert words["word"].isna().sum() == markers
    assert words["rv"].isna().all()


def test_the_simulated_words_are_varied_and_timed(simulated_words):
    words, clips = simulated_words.words, simulated_words.clips
    assert simulated_words.simulated
    assert not simulated_words.restricted
    kinds = {tuple(row) for row in words[["fp", "rp", "rv", "pw"]].to_numpy()}
    assert kinds >= {(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 1, 0, 1)}
    severity = words["clip"].map(clips.set_index("clip")["severity"])
    assert words["rp"][severity == "severe"].mean() > 2 * words["rp"][severity == "mild"].mean()
    assert words["word"].nunique() > 100
    sound, own = audio.load(clips["file"][0]), words[words["clip"] == clips["clip"][0]]
    spoken = np.zeros(len(sound), bool)
    for start, end in (own[["start_s", "end_s"]].to_numpy() * 16_000).astype(int):
        spoken[start:end] = True
    assert sound[spoken].std() > 8 * sound[~spoken].std()
