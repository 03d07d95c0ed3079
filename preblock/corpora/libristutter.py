"""LibriStutter: read speech with stutters spliced in, and a word table for each utterance."""

from pathlib import Path

import pandas as pd

from preblock.corpora import words
from preblock.corpora.corpus import Corpus, audio_by_stem, clips_table, folder
from preblock.corpora.sheets import read_headerless
from preblock.files import files_under

CODES = {"interjection": 1, "sound_rep": 2, "word_rep": 3, "prolongation": 5}
FLAG_CODES = {"fp": [1], "rp": [2, 3, 4], "pw": [2]}  # 4 is a repeated phrase
MAX_CODE = 5


def read(root: str | Path) -> Corpus:
    """As in the prediction paper, an utterance is positive if it holds a stutter of any kind."""
    root = folder(root)
    paths = {str(path): path for path in files_under(root, ".csv")}
    sheet = read_headerless(list(paths.values()), ["word", "start", "end", "label"])
    codes = sheet.numbers("label", whole=True)
    sheet.refuse(codes > MAX_CODE, "label", f"is above {MAX_CODE}")
    clip = sheet.origins["file"].map(lambda name: paths[name].stem).astype("str").rename("clip")
    said = words.timed_words(sheet, "start", "end")
    flags = {flag: codes.isin(among) for flag, among in FLAG_CODES.items()}
    table = words.words_table(said.assign(clip=clip, word=said["word"].where(codes == 0), **flags))
    labels = {"event": codes > 0} | {name: codes == code for name, code in CODES.items()}
    rows = pd.DataFrame(labels).groupby(clip).any().reset_index()
    rows = rows.assign(
        show="LibriStutter",
        episode=rows["clip"],
        speaker=rows["clip"].str.replace("-.*", "", regex=True),
        file=rows["clip"].str.lower().map(audio_by_stem(root)),
    )
    clips, is_event = clips_table(rows), codes.isin([CODES["sound_rep"], CODES["prolongation"]])
    timeline = words.word_timeline(clips, table, is_event)
    return Corpus("libristutter", root, clips, words=table, timeline=timeline)
