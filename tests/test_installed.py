"""The wheel, away from the checkout, with a corpus and an ablation of a user's own."""

import os
import re
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from helpers import encode, python, tone

CHECKOUT = Path(__file__).parents[1]
SOURCES = {"preblock": "preblock", "conf": "preblock/conf", "experiments": "preblock/recipes"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        skipped = shutil.ignore_patterns("__pycache__", "results", "README.md")
        shutil.copytree(CHECKOUT / name, source / name, ignore=skipped)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, source)
    built = python(
        "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", ".", cwd=source
    )
    assert built.returncode == 0, built.stderr
    return next(source.glob("*.whl"))


def test_the_wheel_holds_every_file_and_is_small(wheel):
    wanted = {
        f"{target}/{path.relative_to(wheel.parent / name).as_posix()}"
        for name, target in SOURCES.items()
        for path in (wheel.parent / name).rglob("*")
        if path.is_file()
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name} == wanted
    assert wheel.stat().st_size < 10e6


def test_the_documented_corpus_and_ablation_need_only_their_own_files(wheel, simulated, tmp_path):
    """The environment borrows the dependencies, but not the editable install of the checkout."""
    venv.create(environment := tmp_path / "environment")
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    zipfile.ZipFile(wheel).extractall(packages)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (home := tmp_path / "mes données").mkdir()

    def run(*arguments):
        command, variables = (
            [environment / "bin/python", *arguments],
            os.environ | {"PYTHONPATH": "."},
        )
        result = subprocess.run(command, capture_output=True, text=True, cwd=home, env=variables)
        assert result.returncode == 0, result.stderr
        return result.stdout

    page = (CHECKOUT / "docs/architecture.md").read_text()
    for name, text in re.findall(r"`([\w/]+\.\w+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    clips = simulated.clips.assign(
        person=simulated.clips["speaker"], stutter=simulated.clips["event"]
    )
    clips[["file", "person", "start", "stutter"]].to_csv(home / "diary.csv")
    assert str(packages) in run("-c", "import preblock; print(preblock.__file__)")
    assert "240 clips" in run("-m", "preblock", "describe", "my_conf/corpus/diary.yaml", ".")
    settings = ["corpus=diary", f"corpus.root={home}", "experiment=squared", "trainer.max_epochs=1"]
    assert "squared-diary" in run(
        "-m", "preblock.train", "--config-dir=my_conf", *settings, "model.network.widths=[[4],[4]]"
    )
    run("-m", "preblock", "report", "--out", "report.html")
    run(
        "-m",
        "preblock",
        "analyze",
        encode(home / "a.wav", tone(4)),
        "--model=latest",
        "--format=html",
    )
    assert {"report.html", "a.html"} <= {path.name for path in home.iterdir()}
