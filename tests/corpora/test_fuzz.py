"""A damaged file is read, or refused with one line. It never crashes a reader."""

from contextlib import suppress

import pytest
from helpers import encode, tone
from hypothesis import given, settings
from hypothesis import strategies as st

from preblock import PreblockError
from preblock.apps.count import count_file
from preblock.corpora import (
    annotated,
    chat,
    ksof,
    libristutter,
    manifest,
    speechocean762,
    switchboard,
    textgrids,
    timestamped,
)
from preblock.corpora.chat_codes import read_tier
from preblock.corpora.disfluency_speech import read_markup
from preblock.data.description import describe

GRID = '"ooTextFile short"|"TextGrid"||0|2|<exists>|1|"IntervalTier"|"phones"|0|2|1|0|2|"AH0"|'
CHAT = "@UTF8|@Begin|@Participants:\tCHI Child|*CHI:\t<a b> [/] &-um ↫b↫b . \x150_9\x15|@End|"
KSOF = "segment_id,speaker,Block,Prolongation,SoundRep,WordRep,Interjection\n1,a,2,0,1,0,0\n"
WORD = '{"text": "a", "accuracy": [9], "phones": ["(AH0)"]}'
CORPORA = {
    timestamped.read: {
        "all.csv": "segid,segstart,segend\ns_1,0,2\n",
        "s_1.csv": ",segid,wordstart,wordend,word,fp,rp,rv,pw\n0,s_1,0,1,b,0,1,0,1\n",
    },
    switchboard.read: {
        "transcripts.csv": ",".join(switchboard.COLUMNS) + "\nsw2.trans,A,1,0,i,1,2,0,1,0,1\n"
    },
    libristutter.read: {"s_1.csv": "STUTTER,0,1,2\nwas,1,2,0\n"},
    ksof.read: {"a.csv": KSOF},
    manifest.read: {
        "manifest.csv": "audio,speaker,start_s,end_s,text,block,rating_1\ns_1.wav,a,0,1,hi,1,4\n"
    },
    annotated.read: {"s_1.txt": "0\t2\treviewed\n0.5\t1\tblock\n"},
    textgrids.read: {"s_1.TextGrid": GRID.replace("|", "\n")},
    chat.read: {"s_1.cha": CHAT.replace("|", "\n")},
    speechocean762.read: {
        **dict.fromkeys(["train/utt2spk", "train/text"], "s_1 a\n"),
        **dict.fromkeys(["test/utt2spk", "test/text"], ""),
        "resource/text-phone": "s_1.0 AH0_S\n",
        "scores.json": f'{{"s_1": {{"fluency": [8], "accuracy": 9, "words": [{WORD}]}}}}',
    },
}
PIECES = [
    *',;\t\n"\x00-.09eé<>[]{}()+&^:↫\x15 ',
    "nan",
    "inf",
    "1e99",
    "[/]",
    "[x 3]",
    "{F",
    "null",
]
JUNK = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@pytest.mark.parametrize("read", CORPORA, ids=lambda read: read.__module__)
def test_a_damaged_corpus(read, tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")

    encode(tmp_path / "s_1.wav", tone(2))
    write(whole := CORPORA[read])
    assert describe(read(tmp_path))["clips"] == 1

    @settings(max_examples=25)
    @given(st.sampled_from(list(whole)), st.floats(0, 1), st.integers(0, 12), JUNK)
    def damaged(name, place, removed, junk):
        at = int(place * len(text := whole[name]))
        write(whole | {name: text[:at] + junk + text[at + removed :]})
        with suppress(PreblockError):
            assert describe(read(tmp_path))["clips"] > 0
            assert read is not chat.read or count_file(tmp_path / name)

    damaged()


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "ab", " cd "]), max_size=12).map("".join))
def test_any_markup(text):
    assert all(each.word for each in read_markup(text))
    assert set(speechocean762.phone_scores(text)) <= {0, 1, 2}
    with suppress(PreblockError):
        reading = read_tier(text)
        assert len(reading.said) >= len(reading.words)
