"""DisfluencySpeech: one speaker re-reading Switchboard, in Parquet files that hold the audio."""

import re
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet

from preblock.corpora.corpus import Corpus, clips_table, folder
from preblock.corpora.words import Said, untimed_words
from preblock.errors import PreblockError
from preblock.files import cached, digest, files_under

MARKUP = re.compile(r"<[^>]*>|\{[A-Z]?|[}\[\]+]|[\w'][\w'-]*")
TRANSCRIPT = "transcript_annotated"
DISFLUENT = re.compile(r"\{[FDE]\s|\[[^\]]*\+")  # filler, discourse marker, editing term, restart


def read(root: str | Path) -> Corpus:
    root, rows, said = folder(root), [], {}
    for path in files_under(root, ".parquet"):
        try:
            table = pyarrow.parquet.ParquetFile(path)
        except pyarrow.ArrowException as error:
            raise PreblockError(f"{path}: not a Parquet file, or cut off") from error
        if missing := {"audio", TRANSCRIPT} - set(table.schema_arrow.names):
            raise PreblockError(f"{path}: no column {', '.join(sorted(missing))}")
        stamp = digest([str(path), path.stat().st_size, path.stat().st_mtime_ns])
        sounds = cached(f"unpacked/{stamp}", partial(_unpack, table))
        for number, text in enumerate(table.read([TRANSCRIPT])[TRANSCRIPT].to_pylist()):
            if text is None:
                raise PreblockError(f"{path}, row {number}: {TRANSCRIPT} is empty")
            name = f"{path.relative_to(root).with_suffix('').as_posix()}#{number}"
            said[name] = read_markup(text)
            rows.append(
                {
                    "clip": name,
                    "show": "DisfluencySpeech",
                    "episode": name,
                    "speaker": "DisfluencySpeech",
                    "event": bool(DISFLUENT.search(text)),
                    "interjection": "{F" in text,
                    "file": str(sounds / str(number)),
                }
            )
    return Corpus(
        "disfluency_speech", root, clips_table(pd.DataFrame(rows)), words=untimed_words(said)
    )


def read_markup(text: str) -> list[Said]:
    """What stands before a restart's + is a repetition if it is said again, else a revision."""
    said, braces = list[Said](), list[str]()
    restarts: list[list[int]] = []  # where each open one starts, and where its + stands
    for token in MARKUP.findall(text):
        if token == "[":
            restarts.append([len(said)])
        elif token[0] == "{":
            braces.append(token[1:])
        elif token == "}" and braces:
            braces.pop()
        elif token == "+" and restarts:
            restarts[-1].append(len(said))
        elif token == "]" and restarts:
            _mark_restart(said, *restarts.pop()[:2])
        elif token[0].isalnum() or token[0] == "'":
            flags = {"fp": "F" in braces, "rv": "E" in braces, "pw": token.endswith("-")}
            said.append(Said(token.lower(), frozenset(flag for flag in flags if flags[flag])))
    return said


def _mark_restart(said: list[Said], start: int, plus: int = 0) -> None:
    before, after = (
        " ".join(each.word.rstrip("-") for each in side if not each.flags & {"fp", "rp", "rv"})
        for side in (said[start:plus], said[plus:])
    )
    cut_short = any("pw" in each.flags for each in said[start:plus])
    flag = "rp" if f"{after} ".startswith(before if cut_short else f"{before} ") else "rv"
    said[start:plus] = [
        each if each.flags - {"pw"} else each.flagged(flag) for each in said[start:plus]
    ]


def _unpack(table: pyarrow.parquet.ParquetFile, sounds: Path) -> None:
    sounds.mkdir()
    batches = table.iter_batches(64, columns=["audio"])
    for number, cell in enumerate(cell for batch in batches for cell in batch["audio"].to_pylist()):
        if cell and cell["bytes"]:
            (sounds / str(number)).write_bytes(cell["bytes"])
