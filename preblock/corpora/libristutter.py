"""LibriStutter: read speech with stutters spliced in, and a word table for each utterance."""

from pathlib import Path

import pandas as pd

from preblock.corpora.corpus import Corpus, audio_under, clips_table, folder
from preblock.corpora.sheets import read_headerless
from preblock.files import files_under

CODES = {"interjection": 1, "sound_rep": 2, "word_rep": 3, "prolongation": 5}
MAX_CODE = 5


def read(root: str | Path) -> Corpus:
    """As in the prediction paper, an utterance is positive if it holds a stutter of any kind."""
    root = folder(root)
    found = {path.stem.lower(): str(path) for path in audio_under(root)}
    rows = []
    for path in files_under(root, ".csv"):
        sheet = read_headerless(path, ["word", "start", "end", "label"])
        codes = sheet.numbers("label", whole=True)
        sheet.refuse(codes > MAX_CODE, "label", f"is above {MAX_CODE}")
        rows.append(
            {
                "clip": path.stem,
                "show": "LibriStutter",
                "episode": path.stem,
                "speaker": path.stem.split("-")[0],
                "event": (codes > 0).any(),
                **{name: (codes == code).any() for name, code in CODES.items()},
                "file": found.get(path.stem.lower()),
            }
        )
    return Corpus("libristutter", root, clips_table(pd.DataFrame(rows)))
