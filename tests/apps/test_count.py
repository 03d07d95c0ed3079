import json

import pytest
from helpers import cli, error_line
from hypothesis import given
from hypothesis import strategies as st

from preblock import PreblockError
from preblock.apps.count import count_file
from preblock.corpora.chat_codes import read_tier

HEAD = "@UTF8\n@Begin\n@Participants:\tCHI Target_Child, MOT Mother\n"
TALK = """*CHI:\tI [/] I [/] I want s:pa^ghetti &-um (.) and ≠butter . \x151_900\x15
*MOT:\tgonna [: going to] eat hola@s:spa &=laughs:loud ?
*CHI:\t<the red> [/] the red ↫r-r↫rabbit &+sn
\t<ran to> [//] jumped over [/] over xxx 0it .
@End
"""


def test_a_transcript_counted_by_hand(tmp_path):
    (path := tmp_path / "talk.cha").write_text(HEAD + TALK, encoding="utf-8-sig", newline="\r\n")
    child, mother = count_file(path)
    ones = "prolongation broken_word block part_word_rep one_syllable_word_rep phrase_rep revision"
    assert {child[name] for name in [*ones.split(), "fragment", "filled_pause", "pause"]} == {1}
    assert (child["words"], child["syllables"], child["word_rep"]) == (10, 15, 2)
    assert child["weighted_sld"] == pytest.approx(100 * (2 + 2 + 2 * 2) / 15, abs=0.01)
    assert child["percent_of_words"]["stutter_like"] == 50
    assert (mother["words"], mother["stutter_like"], mother["typical"]) == (3, 0, 0)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("didn\u2019t [/] didn\u2019t", "didn't [/] didn't"),
        ("↫b-b-↫ball", "↫b-b↫ball"),
        ("I , [/] I go(.) on (..).", "I [/] I go (.) on (..) ."),
    ],
)
def test_a_tier_as_people_type_it(typed, clean):
    assert read_tier(typed) == read_tier(clean)


@pytest.mark.parametrize(
    "line", ["*CHI:\tthe red> [/] one .", "*CHI:\t↫b-bball .", "*CHI:\ta [/ a .", "CHI: no star ."]
)
def test_a_broken_line_is_named_and_other_files_are_counted(tmp_path, line):
    (tmp_path / "bad.cha").write_text(f"{HEAD}*MOT:\thi .\n{line}\n@End\n")
    (tmp_path / "good.cha").write_text(HEAD + TALK, encoding="utf-8")
    result = cli("count", ".", "--json")
    assert "bad.cha, line 5" in error_line(result)
    assert [each["speaker"] for each in json.loads(result.stdout)] == ["CHI", "MOT"]


@given(st.lists(st.sampled_from([*"<>[]↫≠^:@&+- ab0", "[/]", "[//]", "[x 2]", "[x 0]", "(.)"])))
def test_any_tier_is_counted_or_refused(pieces):
    try:
        reading = read_tier("".join(pieces))
    except PreblockError:
        return
    assert all(reading.words)
    assert all(units > 0 for _, units in reading.repeated)


def test_talkbanks_own_test_files_are_all_read(real_data):
    paths = list((real_data / "chat").rglob("*.cha"))
    assert len(paths) == 248
    assert sum(each["part_word_rep"] for path in paths for each in count_file(path)) == 3
