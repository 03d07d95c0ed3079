import pandas as pd
import pytest
from helpers import HEADER, encode, tone
from hypothesis import given
from hypothesis import strategies as st

from preblock import PreblockError, audio
from preblock.corpora import sep28k
from preblock.corpora.audit import audit
from preblock.corpora.catalog import read_corpus

ROWS = ["Talk, 010, 0, 0, 48000, 0, 2, 0, 0, 0", "Talk, 010, 1, 48000, 96000, 1, 0, 0, 3, 0"]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def read(folder, text=CLEAN, **options):
    (folder / "SEP-28k_labels.csv").write_text(text, encoding="utf-8", newline="")
    return sep28k.read(folder, **options)


def test_votes_become_labels(tmp_path):
    clips = read(tmp_path).clips
    assert clips[["event", "block", "word_rep"]].to_numpy().tolist() == [[1, 1, 0], [0, 0, 1]]
    assert read(tmp_path, min_votes=1).clips["event"].tolist() == [1, 1]
    assert read(tmp_path, min_votes=3).clips["event"].tolist() == [0, 0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(", ", ",").replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My labels, 2026\n\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace(HEADER, HEADER.upper()),
        CLEAN.replace("010", "10"),
        CLEAN.replace(",", ";").replace("48000", "48.000").replace("; 2", "; 2,0"),
    ],
)
def test_a_spreadsheet_changes_nothing(tmp_path, text):
    pd.testing.assert_frame_equal(read(tmp_path, text).clips, read(tmp_path).clips)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Block", "Blok"), "no column Block"),
        (CLEAN.replace("0, 2, 0", "0, two, 0"), "line 2: Block 'two'"),
        (CLEAN.replace("0, 2, 0", "0, 4, 0"), "more than 3 votes"),
        (CLEAN.replace("96000", "1"), "line 3: Stop"),
        (CLEAN + ROWS[0], "line 4: ClipId"),
        (CLEAN + "Talk, 010, 2", "line 4: Start"),
        (HEADER, "holds no labelled"),
        ("", "no column"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, message):
    with pytest.raises(PreblockError, match=message):
        read(tmp_path, text)


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(',;"\n\t.-e0 9x\x00', max_size=6))
def test_a_damaged_table_never_crashes(tmp_path_factory, at, removed, inserted):
    try:
        clips = read(
            tmp_path_factory.mktemp("a"), CLEAN[:at] + inserted + CLEAN[at + removed :]
        ).clips
    except PreblockError:
        return
    assert (clips["stop"] > clips["start"]).all()
    assert clips["event"].isin([0, 1]).all()


def test_any_subset_of_audio_is_found_and_counted(tmp_path):
    encode(tmp_path / "clips/Talk/010/Talk_010_0.wav", tone(3))
    encode(tmp_path / "flat/talk_10_1.FLAC", tone(3), codec="flac")
    audio.write_wav(tmp_path / "clips/Talk/010/Talk_010_2.wav", [])
    (tmp_path / "flat/Talk_010_3.wav").write_text("<html>" * 99)
    encode(tmp_path / "wavs/Talk/011.wav", tone(4))
    rows = [f"Talk, 010, {n}, 0, 48000, 0, 0, 0, 0, 0" for n in range(5)]
    rows += ["Talk, 011, 0, 0, 48000, 0, 0, 0, 0, 0", "Talk, 011, 1, 48000, 96000, 0, 0, 0, 0, 0"]
    found = audit(read(tmp_path, "\n".join([HEADER, *rows])))["audio"].tolist()
    assert found == ["ok", "ok", "empty", "unreadable", "missing", "ok", "missing"]


EXTENDED = f"""{HEADER},speaker,SEP28k-E,SEP28k-T
{ROWS[1].replace("Talk", "TALK")},,dev,train
{ROWS[0]},The Host,train,test
"""


def test_the_extended_table_adds_speakers_and_parts_to_apples(tmp_path):
    with pytest.raises(PreblockError, match="needs SEP-28k-Extended"):
        read(tmp_path, parts="SEP28k-T")
    (tmp_path / sep28k.EXTENDED_FILE).write_text(EXTENDED)
    clips = read(tmp_path, CLEAN.replace("0, 2, 0", "0, 0, 0")).clips
    assert clips["block"].tolist() == [0, 0]  # the user's correction of Apple's table
    assert clips["part"].tolist() == ["train", "val"]
    assert clips["speaker"][0].isdigit()
    assert pd.isna(clips["speaker"][1])
    assert read(tmp_path, parts="SEP28k-T").clips["part"].tolist() == ["test", "train"]
    with pytest.raises(PreblockError, match="choose from SEP28k-E"):
        read(tmp_path, parts="E")


def test_the_real_labels(real_data, sep28k_clips):
    assert (len(sep28k_clips), sep28k_clips["episode"].nunique()) == (28_177, 385)
    assert sep28k_clips["file"].count() == len(list(real_data.glob("sep28k/clips/**/*.flac")))
    fluencybank, podcasts = (
        read_corpus(name, real_data / "sep28k") for name in ("fluencybank", "sep28k")
    )
    assert (fluencybank.restricted, podcasts.restricted) == (True, False)
    assert (fluencybank.splits_by_episode, podcasts.splits_by_episode) == (True, True)


def test_the_real_speakers_and_parts(real_data, sep28k_clips, tmp_path):
    speaker, part = sep28k_clips["speaker"], sep28k_clips["part"]
    assert (speaker.nunique(), speaker.isna().sum()) == (497, 160)
    assert speaker.dropna().str.isdigit().all()
    assert part.value_counts().to_dict() == {"train": 15_213, "val": 6_402, "test": 6_562}
    assert part.groupby(speaker).nunique().max() == 1
    (tmp_path / sep28k.EXTENDED_FILE).symlink_to(real_data / "sep28k" / sep28k.EXTENDED_FILE)
    alone = sep28k.read(tmp_path).clips
    pd.testing.assert_frame_equal(alone.drop(columns="file"), sep28k_clips.drop(columns="file"))
