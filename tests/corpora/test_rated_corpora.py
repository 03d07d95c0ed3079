import json
import shutil
from pathlib import Path

import pytest
from helpers import encode, tone

from preblock import PreblockError
from preblock.corpora import ksof, lexicon, manifest, speechocean762, textgrids
from preblock.data.dataset import Dataset
from preblock.data.lineage import Lineage

KSOF = """segment_id,speaker,Block,Prolongation,Sound Repetition,Word / Phrase Repetition,Interjection,partition
0000,007,2,0,1,0,0,train
0010,008,0,0,0,3,0,dvel
"""  # noqa: E501


def test_ksof_with_or_without_its_zeros(tmp_path):
    encode(tmp_path / "segments/0010.wav", tone(3))
    for text in (KSOF, KSOF.replace("0000,00", "0,").replace("0010,00", "10,")):
        (tmp_path / "kassel-state-of-fluency-labels.csv").write_text(text)
        clips = ksof.read(tmp_path).clips
        assert clips[["clip", "speaker", "event", "word_rep", "part"]].to_numpy().tolist() == [
            ["0000", "7", 1, 0, "train"],
            ["0010", "8", 0, 1, "val"],
        ]
        assert clips["file"].notna().tolist() == [False, True]


def test_real_speechocean762_has_the_known_floor(real_data):
    corpus = speechocean762.read(real_data / "speechocean762")
    speech = Dataset.of_text(corpus)
    assert (len(speech.clips), speech.speakers.nunique()) == (3820, 191)
    assert set(speech.ratings("fluency").count(axis=1)) == {4, 5}
    row = speech.clips.index[speech.clips["clip"] == "000010115"][0]  # rated 10, 9, 9 and 9
    assert speech.levels("fluency")[row] == 5
    last = speech.table("phones").query("row == @row").iloc[-1]  # one of five raters marked {M}
    assert (last["word"], last["phone"], last["phone_rating"]) == ("restroom", "M", 1.8)
    assert corpus.phones["phone_rating"].isna().mean() < 0.01


def test_the_current_release_has_one_value_for_each_list(tmp_path):
    for part, clip in (("train", "01"), ("test", "02")):
        (tmp_path / part).mkdir()
        (tmp_path / part / "utt2spk").write_text(f"{clip} s{clip}\n")
        (tmp_path / part / "text").write_text(f"{clip}\tWE\n")
    (tmp_path / "resource").mkdir()
    (tmp_path / "resource/text-phone").write_text("01.0\tW_B IY0_E\n02.0\tW_B IY0_E\n")
    word = {"text": "WE", "accuracy": 7, "phones": ["W", "IY0"], "phones-accuracy": [2.0, 1.4]}
    scores = {"01": {"accuracy": 8, "fluency": 3, "words": [word]}}
    (tmp_path / "resource/scores.json").write_text(json.dumps(scores))
    with pytest.raises(PreblockError, match="no entry '02'"):
        speechocean762.read(tmp_path)
    scores["02"] = scores["01"] | {"fluency": 6.9}
    (tmp_path / "resource/scores.json").write_text(json.dumps(scores))
    speech = Dataset.of_text(speechocean762.read(tmp_path))
    assert speech.levels("fluency").tolist() == [1, 2]
    assert speech.table("phones")["phone_rating"].tolist() == [2, 1.4, 2, 1.4]


def test_marks_may_span_phones():
    assert speechocean762.phone_scores("(DH AR0) [ AX0 ] {Z} T") == [0, 0, 0, 1, 2]


def test_a_manifest_gives_ratings_and_the_rubric(tmp_path):
    (tmp_path / "manifest.csv").write_text(
        "audio,speaker,text,block,interjection,omission,addition,reference,Rating 1,rater2\n"
        "a.wav,p,one two three four,,,1,1,,1,2\n"
        "b.wav,p,one two three four,1,,1,,,4,\n"
        "c.wav,q,one two three four five six seven,2,,,,,5,5\n"
        "d.wav,r,one two,1,1,,,yes,,\n"
    )
    speech = Dataset.of_text(manifest.read(tmp_path, counts=True))
    assert speech.ratings("fluency_rubric")["rubric"].tolist() == [3, 2, 1, 4]  # 25% is sporadic
    assert speech.ratings("articulation_rubric")["rubric"].tolist() == [1, 2, 3, 4]
    assert speech.levels("fluency").fillna(0).tolist() == [1, 4, 5, 0]


def read_manifest(columns, *rows):
    Path("m.csv").write_text("\n".join([f"audio,speaker,{columns}", *rows]) + "\n")
    return manifest.read("m.csv")


def test_a_manifests_columns_as_people_name_them():
    clips = read_manifest(
        "Block,SoundRep,Start (s),End (s)", "a.wav,010,0,1,1,2", "b.wav,10,,,,"
    ).clips
    assert clips[["speaker", "event", "stop"]].to_numpy().tolist() == [
        ["10", 1, 32_000],
        ["10", 0, 0],
    ]
    ratings = read_manifest("rating_m,rating_n,rating_mean,rating_sd", "a.wav,a,3,5,4,1").ratings
    assert ratings["value"].tolist() == [3, 3, 5, 5]
    ratings = read_manifest("rater_1_fluency,pronunciation_mean", "a.wav,a,5,1").ratings
    assert ratings[["scale", "value"]].to_numpy().tolist() == [["fluency", 5], ["pronunciation", 1]]
    clips = read_manifest("block,Onset (s),offset_sec", "a.wav,a,Y,1,2", "b.wav,b,N,0,1").clips
    assert clips[["block", "stop"]].to_numpy().tolist() == [[1, 32_000], [0, 16_000]]


@pytest.mark.parametrize(
    "name",
    ["repetition", "Part-word reps", "is_stuttered", "label", "fillers", "n_blocks", "Disfluency"],
)
def test_a_column_that_means_a_label_is_not_passed_over(name):
    with pytest.raises(PreblockError, match=f"column {name.lower()} is not read; give labels"):
        read_manifest(f"block,{name}", "a.wav,a,0,1")


@pytest.mark.parametrize("names", ["onset,offset", "start,end", "start_ms,end_ms", "tmin,tmax"])
def test_a_column_that_means_a_time_is_not_passed_over(names):
    with pytest.raises(PreblockError, match="is not read; give times in seconds"):
        read_manifest(f"block,{names}", "a.wav,a,1,0,3000")


def test_other_columns_are_named(capsys):
    read_manifest("block,age,start_date,note_label,rating_1", "a.wav,a,1,9,May,block,3")
    assert capsys.readouterr().err.endswith("not using the columns age, start_date, note_label\n")
    with pytest.raises(PreblockError, match="column kind is not read"):
        read_manifest("text,kind", "a.wav,a,hi,Block")


def test_what_looks_the_same_is_the_same_but_for_file_names():
    rows = "e\u0301.wav,e\u0301 1,it\u2019s", "b.wav,\xc9\xa01,it's"
    clips = read_manifest("text", *rows).clips
    assert clips[["speaker", "text"]].to_numpy().tolist() == [["\xe9 1", "it's"]] * 2
    assert clips["file"][1].endswith("e\u0301.wav")


def test_grouped_thousands_are_not_taken_for_decimals():
    rows = 'a.wav,a,1,"1,200","1,203"', 'a.wav,a,1,"0,5",2'
    assert read_manifest("block,start_s,end_s", *rows).clips["start"].max() == 19_200
    with pytest.raises(PreblockError, match="line 2: start_s '1,200' may group thousands"):
        read_manifest("block,start_s,end_s", rows[0], "a.wav,a,1,0.5,2")


def test_an_open_quote_does_not_swallow_the_rows_below():
    assert len(read_manifest("text", 'a.wav,a,"two\nlines"', "b.wav,b,one").clips) == 2
    assert len(read_manifest("text", 'a.wav,a,"Hi" he said', "b.wav,b,one").clips) == 2
    for later in ("c.wav,c,no", 'c.wav,c,"no'):
        with pytest.raises(PreblockError, match="line 3: a quote is not closed"):
            read_manifest("text", "a.wav,a,hi", 'b.wav,b,"hello', later)


def test_a_span_past_its_recording_is_not_called_missing():
    encode(Path("a.wav"), tone(3))
    with pytest.raises(PreblockError, match=r"line 2: .* past the end of its recording"):
        Dataset.of(read_manifest("block,start_s,end_s", "a.wav,a,1,1,5"))


def test_a_textgrid_without_audio_does_not_take_anothers(simulated_phones, tmp_path):
    for speaker in "ab":
        (tmp_path / speaker).mkdir()
        shutil.copy(simulated_phones.clips["source"][0], tmp_path / speaker / "1.TextGrid")
    encode(tmp_path / "a/1.wav", tone(1))
    assert textgrids.read(tmp_path).clips["file"].notna().tolist() == [True, False]


def test_simulated_alignments_agree_with_the_dictionary(simulated_phones):
    words = simulated_phones.phones.groupby(["clip", "word_number", "word"])["phone"].agg(list)
    agree = [phones in lexicon.pronunciations(word)[0][1] for (*_, word), phones in words.items()]
    assert sum(agree) > 0.6 * len(agree)


def test_a_textgrid_gets_its_own_speakers_audio(simulated_phones, tmp_path):
    for speaker, clip in zip("ab", simulated_phones.clips.itertuples(), strict=False):
        for source, target in (
            (clip.source, "aligned/{}/1.TextGrid"),
            (clip.file, "sound/{}/1.wav"),
        ):
            (path := tmp_path / target.format(speaker)).parent.mkdir(parents=True)
            shutil.copy(source, path)
    corpus = textgrids.read(tmp_path)
    assert corpus.clips["file"].tolist() == [str(tmp_path / f"sound/{each}/1.wav") for each in "ab"]
    (tmp_path / "m.csv").write_text(
        "audio,speaker,start_s,end_s,rater_id,rating\nsound/a/1.wav,x,0,1,7,3\n"
    )
    tested = Dataset.of(manifest.read(tmp_path))
    assert tested.ratings("fluency").to_numpy().tolist() == [[3]]
    aligned = Dataset.of(corpus)
    assert aligned.where(~Lineage.of(tested).has_heard(aligned)).speakers.tolist() == ["b"]


def test_a_lexicon_of_ones_own(tmp_path):
    (path := tmp_path / "es.dict").write_text("Perro\t0.99\tp e r o\n")
    assert lexicon.pronunciations("¡Perro!", path) == [("perro", [["p", "e", "r", "o"]])]
    with pytest.raises(PreblockError, match="'gato': not in the lexicon"):
        lexicon.pronunciations("perro gato", path)
