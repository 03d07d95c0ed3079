"""What each export format offers."""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from preblock.export.window_graph import Exportable
from preblock.inference.stream import Runner


@dataclass(frozen=True)
class File:
    path: Path
    precision: str  # "float32", "float16" or "int8"

    @property
    def size_bytes(self) -> int:
        parts = [self.path, *self.path.rglob("*")]
        return sum(part.stat().st_size for part in parts if part.is_file())


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    write: Callable[[Exportable, Path], list[File]]
    # The ways in which this machine can run a file, by name; none for Core ML outside macOS.
    runners: Callable[[Path], dict[str, Runner]]
    obstacle: Callable[[], str | None] = lambda: None  # why this machine cannot write it


@contextmanager
def quiet() -> Iterator[None]:
    """Converters print pages of notes, some from C++. Their failures still raise."""
    streams = (sys.stdout, sys.stderr)
    for stream in streams:
        stream.flush()
    saved = {number: os.dup(number) for number in (1, 2)}
    logging.disable(logging.ERROR)
    with Path(os.devnull).open("w") as nowhere, warnings.catch_warnings(action="ignore"):
        try:
            for number in saved:
                os.dup2(nowhere.fileno(), number)
            yield
        finally:
            for stream, (number, copy) in zip(streams, saved.items(), strict=True):
                stream.flush()
                os.dup2(copy, number)
                os.close(copy)
            logging.disable(logging.NOTSET)
