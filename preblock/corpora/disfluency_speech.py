"""DisfluencySpeech: one speaker re-reading Switchboard, in Parquet files that hold the audio."""

import re
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet

from preblock.corpora.corpus import Corpus, clips_table, folder
from preblock.errors import PreblockError
from preblock.files import cached, digest, files_under

TRANSCRIPT = "transcript_annotated"
DISFLUENT = re.compile(r"\{[FDE]\s|\[[^\]]*\+")  # filler, discourse marker, editing term, restart


def read(root: str | Path) -> Corpus:
    root, rows = folder(root), []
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
    return Corpus("disfluency_speech", root, clips_table(pd.DataFrame(rows)))


def _unpack(table: pyarrow.parquet.ParquetFile, sounds: Path) -> None:
    sounds.mkdir()
    batches = table.iter_batches(64, columns=["audio"])
    for number, cell in enumerate(cell for batch in batches for cell in batch["audio"].to_pylist()):
        if cell and cell["bytes"]:
            (sounds / str(number)).write_bytes(cell["bytes"])
