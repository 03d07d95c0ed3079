import json

import pandas as pd
import pytest
from helpers import RATE, cli, encode, error_line

import preblock
from preblock import audio


@pytest.fixture
def takes(simulated, tmp_path):
    speech = audio.load(simulated.clips["recording"][0])[: 12 * RATE]
    encode(tmp_path / "takes/monday/talk.wav", speech)
    encode(tmp_path / "takes/friday/talk.wav", speech[:RATE])
    (tmp_path / "takes/notes.txt").write_text("not audio, and not named as audio")
    return tmp_path / "takes"


def test_one_bad_file_is_named_and_the_rest_are_done(onnx_file, takes):
    (takes / "broken.mp3").write_text("nothing to hear")
    result = cli("analyze", takes, "--model", onnx_file, "--format", "json")
    assert "broken.mp3" in error_line(result)
    short, long = json.loads(result.stdout)
    assert [each["time_s"] for each in short["decisions"]] == [1]
    wanted = preblock.load(onnx_file).scan(takes / "monday/talk.wav")
    assert [each["scores"]["event"] for each in long["decisions"]] == [
        round(each.scores["event"], 5) for each in wanted
    ]


def test_files_of_one_name_do_not_overwrite_each_other(onnx_file, takes, tmp_path):
    result = cli("analyze", takes, "--model", onnx_file, "--format", "csv", "--out", "out")
    assert "Not a diagnosis" in result.stdout
    windows = [
        (pd.read_csv(path)["kind"] == "window").sum()
        for path in sorted(tmp_path.glob("out/*/talk.csv"))
    ]
    assert windows == [1, 37]


def test_a_file_name_is_never_a_formula(onnx_file, takes, tmp_path):
    (takes / "friday/talk.wav").rename(tmp_path / "=cmd.wav")
    assert (
        "\n'=cmd.wav," in cli("analyze", "=cmd.wav", "--model", onnx_file, "--format", "csv").stdout
    )
