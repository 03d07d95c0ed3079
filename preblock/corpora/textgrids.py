"""Praat's TextGrids, and a corpus of them with phone alignments, as aligners write it."""

import re
import shutil
import tempfile
from bisect import bisect
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from preblock.corpora.corpus import SIMULATED_MARK, Corpus, audio_under, clips_table, folder
from preblock.corpora.lexicon import unstressed
from preblock.errors import PreblockError
from preblock.files import files_under

PHONE_TIERS, WORD_TIERS = ("phones", "phone", "mau"), ("words", "word", "ort-mau")
NO_PHONE = ("", "sil", "sp", "spn", "<p:>", "<usb>", "<nib>", "(...)")
PHONE_COLUMNS = ["clip", "word_number", "word", "phone", "start_s", "end_s"]
LISTED_MARK = re.compile(r"^(-?[\d.e-]+)\t([^\t]*)\t(.*?)\t(-?[\d.e-]+)$", re.MULTILINE | re.DOTALL)


class Mark(NamedTuple):
    """An interval, or a point if it ends where it starts."""

    start_s: float
    end_s: float
    text: str


def read(root: str | Path, name: str = "textgrids") -> Corpus:
    """Each TextGrid with the audio of its name. A folder is taken for a speaker."""
    root, rows = folder(root), []
    sounds: dict[str, dict[Path, Path]] = {}
    for sound in audio_under(root):
        sounds.setdefault(sound.stem.lower(), {})[sound.parent] = sound
    grids = {
        path.relative_to(root).with_suffix("").as_posix(): path
        for path in files_under(root, ".textgrid")
    }
    aligned = {(path.parent, path.stem.lower()) for path in grids.values()}
    for clip, path in grids.items():
        stem = path.stem.lower()
        free = [
            sound
            for place, sound in sounds.get(stem, {}).items()
            if place == path.parent or (place, stem) not in aligned
        ]
        file = _own_sound(path, free)
        row = {"clip": clip, "episode": clip, "speaker": path.parent.name.casefold()}
        rows.append(row | {"show": name, "file": file, "source": str(path)})
    clips, simulated = clips_table(pd.DataFrame(rows)), (root / SIMULATED_MARK).exists()
    return Corpus(name, root, clips, simulated, phones=aligned_phones(grids))


def _own_sound(grid: Path, namesakes: list[Path]) -> str | None:
    """Beside it; or in a folder named as its own is, as the aligner has it; or Common Phone's."""
    for found in (
        [each for each in namesakes if each.parent == grid.parent],
        [each for each in namesakes if each.parent.name == grid.parent.name],
        [each for each in namesakes if each.parent == grid.parent.with_name("wav")],
        namesakes,
    ):
        if len(found) > 1:
            raise PreblockError(
                f"{grid}: its audio could be {found[0]} or {found[1]}; put it beside"
            )
        if found:
            return str(found[0])
    return None


def aligned_phones(grids: dict[str, Path], required: bool = True) -> pd.DataFrame:
    rows = []
    for clip, path in grids.items():
        tiers = read_tiers(path)
        phones, words = (
            next((tiers[name] for name in names if name in tiers), list[Mark]())
            for names in (PHONE_TIERS, WORD_TIERS)
        )
        if (required and not phones) or any(each.start_s == each.end_s for each in phones):
            raise PreblockError(f"{path}: no interval tier named phones or MAU")
        if any(first.end_s > second.start_s + 0.001 for first, second in pairwise(phones)):
            raise PreblockError(f"{path}: its phones overlap; keep one tier of them")
        starts_s = [word.start_s for word in words]
        for start_s, end_s, label in phones:
            if label.lower() not in NO_PHONE:
                number = max(0, bisect(starts_s, (start_s + end_s) / 2) - 1)
                word = words[number].text.lower() if words else ""
                rows.append((clip, number, word, unstressed(label), start_s, end_s))
    return pd.DataFrame(rows, columns=PHONE_COLUMNS)


def read_tiers(path: Path) -> dict[str, list[Mark]]:
    """The marks with text, by their tier's lower-case name. Tiers of one name are joined."""
    import parselmouth  # Praat's own code, so every form that Praat opens is read
    from parselmouth.praat import call

    try:
        with tempfile.TemporaryDirectory() as scratch:  # Praat takes only names in Unicode
            grid = parselmouth.read(str(shutil.copyfile(path, Path(scratch, "copy.TextGrid"))))
        numbers = range(1, call(grid, "Get number of tiers") + 1)
        names = [call(grid, "Get tier name", number) for number in numbers]
        listed = call(grid, "List", "no", 9, "yes", "no")  # 9 decimals, tier names, no empty text
    except parselmouth.PraatError as error:
        why = str(error).splitlines()[0]
        raise PreblockError(f"{path}: not a TextGrid that Praat opens ({why})") from error
    tiers: dict[str, list[Mark]] = {name.strip().casefold(): [] for name in names}
    for start_s, name, text, end_s in LISTED_MARK.findall(listed):
        if text.strip():
            mark = Mark(float(start_s), float(end_s), text.strip())
            tiers.setdefault(name.strip().casefold(), []).append(mark)
    return tiers
