import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import python

from preblock import files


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
