import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import RATE, cli, encode, error_line, tone

import preblock
from preblock import audio
from preblock.apps.analyze.command import analyze_all
from preblock.apps.analyze.formats import FORMATS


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


def test_names_in_latin_1_work_in_every_format(capfdbinary):
    for name in (b"caf\xe9.wav", b"th\xe9.wav"):
        encode(Path("in/a.wav"), tone(1)).rename(Path("in", os.fsdecode(name)))
    for file_format in FORMATS:
        assert analyze_all([Path("in")], "stream", file_format, Path("out")) == 0
    assert 'href="./caf%E9.html"' in Path("out/recordings.html").read_text()
    assert (
        ElementTree.parse(os.fsdecode(b"out/caf\xe9.eaf")).find(".//MEDIA_DESCRIPTOR") is not None
    )
