"""speechocean762: English read aloud by learners. It has no stuttering labels."""

from pathlib import Path

import pandas as pd

from preblock.corpora.corpus import Corpus, audio_under, clips_table, folder
from preblock.corpora.sheets import read_text
from preblock.errors import PreblockError


def read(root: str | Path, part: str = "train") -> Corpus:
    """`part` is train or test; the two share no speaker."""
    root = folder(root)
    speakers = kaldi_list(root / part / "utt2spk")
    found = {path.stem: str(path) for path in audio_under(root)}
    rows = pd.DataFrame({"clip": list(speakers), "speaker": list(speakers.values())})
    rows = rows.assign(show="speechocean762", episode=rows["clip"], file=rows["clip"].map(found))
    return Corpus("speechocean762", root, clips_table(rows))


def kaldi_list(path: Path) -> dict[str, str]:
    entries = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        match line.split(maxsplit=1):
            case [name, value]:
                entries[name] = value.strip()
            case [_]:
                raise PreblockError(f"{path}, line {number}: expected an id and then its value")
    return entries
