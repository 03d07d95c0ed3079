"""Atomic writes, the cache folder, and digests that name what is in it."""

import csv
import hashlib
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from preblock.errors import PreblockError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        replace(draft, path)


@contextmanager
def scratch_folder(parent: Path, name: str) -> Iterator[Path]:
    """A hidden folder for one job at a time, cleared of what a killed one left."""
    from filelock import FileLock

    folder = parent / f".{name}.partial"
    with FileLock(cache_dir() / "locks" / digest(str(folder.resolve()))):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def replace(draft: Path, path: Path) -> None:
    """Move a finished file or folder over `path`."""
    if draft.is_dir() and path.is_dir():
        shutil.rmtree(path)
    draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def files_under(root: Path, *suffixes: str) -> Iterator[Path]:
    """Files of any letter case at any depth, less hidden ones such as macOS's `._` twins."""
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(suffixes) and not name.startswith("."):
                yield Path(parent, name)


def expand(given: Iterable[Path], kind: str, *suffixes: str) -> list[Path]:
    """Files as they are, and those of a kind at any depth in folders; each once."""
    paths = [
        found
        for path in given
        for found in (files_under(path, *suffixes) if path.is_dir() else [path])
    ]
    if not paths:
        raise PreblockError(f"no {kind} files in {', '.join(map(str, given))}")
    return list({path.parent.resolve() / path.name: path for path in paths}.values())


def relative_names(paths: list[Path]) -> list[str]:
    """Each file's path from the deepest folder that holds them all."""
    common = os.path.commonpath([path.parent.resolve() for path in paths])
    return [str(path.parent.resolve().relative_to(common) / path.name) for path in paths]


def output_paths(names: list[str], folder: Path, suffix: str, *taken: str) -> list[Path]:
    """talk.m4a becomes talk.SUFFIX, as Praat and players expect, unless that would name two."""
    short = [Path(name).with_suffix(suffix) for name in names]
    uses = Counter(str(path).casefold() for path in (*short, *taken))
    return [
        folder / (path if uses[str(path).casefold()] == 1 else name + suffix)
        for name, path in zip(names, short, strict=True)
    ]


def digest(value: object) -> str:
    """A short stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def cache_dir() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PREBLOCK_CACHE") or user_cache_path("preblock")).absolute()


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """The cache entry `name`, built once however many processes ask for it."""
    from filelock import FileLock

    path = cache_dir() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            for left_by_a_kill in path.parent.glob(f".{path.name}.*"):
                shutil.rmtree(left_by_a_kill)
            if not path.exists():
                with atomic(path) as draft:
                    build(draft)
    return path
