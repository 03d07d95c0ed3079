import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import python

from preblock import files
from preblock.errors import PreblockError


def test_a_failed_write_keeps_the_old_file(tmp_path):
    files.write_text(path := tmp_path / "a.txt", "old")
    with pytest.raises(OSError, match="full"), files.atomic(path) as draft:
        draft.write_text("ne")
        raise OSError("disk full")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_parallel_jobs_build_an_entry_once():
    builds = []

    def build(path):
        builds.append(path)
        time.sleep(0.2)
        path.write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: files.cached("race/a", build).read_text(), range(4)))
    assert found == ["whole"] * 4
    assert len(builds) == 1


def test_a_killed_build_is_never_read():
    killed = python(
        "-c",
        "import os; from preblock.files import cached;"
        "cached('kill/a', lambda path: (path.write_text('ha'), os._exit(9)))",
    )
    assert killed.returncode == 9
    path = files.cached("kill/a", lambda path: path.write_text("whole"))
    assert path.read_text() == "whole"
    assert not list(path.parent.glob(".*"))


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("inner", [".", "deep/part.npy"])
def test_a_damaged_entry_is_rebuilt_once(damage, inner):
    builds = []

    def read():
        def build(path):
            builds.append(path)
            files.write_text(path / inner, "whole")

        return files.cached(f"damaged/{damage}-{len(inner)}", build) / inner

    DAMAGE[damage](read())
    assert [read().read_text(), read().read_text(), len(builds)] == ["whole", "whole", 2]


def test_an_entry_whose_checksums_are_damaged_is_rebuilt():
    path = files.cached("seal/a", lambda path: path.write_text("old"))
    path.with_suffix(".checksums").write_bytes(b"\xff{")
    assert files.cached("seal/a", lambda path: path.write_text("new")).read_text() == "new"


def test_what_a_folder_holds_is_read_once_or_named(tmp_path, capsys):
    odd = ["a/talk.xyz", "a/.hidden.wav", "README", ".old/b.wav"]
    quiet = ["a/._talk.wav", ".DS_Store", ".preblock/0"]
    for name in ("a/talk.WAV", *odd, *quiet, *(f"{number}.txt" for number in range(25))):
        files.write_text(tmp_path / name, "")
    assert files.expand([tmp_path, tmp_path / "a"], "audio", ".wav") == [tmp_path / "a/talk.WAV"]
    said = capsys.readouterr().err
    assert all(said.count(str(tmp_path / name.removesuffix("/b.wav"))) == 1 for name in odd)
    assert "and 5 more *.txt" in said
    assert len(said.splitlines()) == 5
    with pytest.raises(PreblockError, match="no CHAT files"):
        files.expand([tmp_path], "CHAT", ".cha")
