"""CHAT transcripts with their media, as in FluencyBank Teaching."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pylangacq

from preblock.audio import SAMPLE_RATE_HZ
from preblock.corpora.chat_codes import read_tier
from preblock.corpora.corpus import Corpus, audio_under, clips_table, folder
from preblock.corpora.sheets import read_text
from preblock.corpora.words import untimed_words
from preblock.errors import PreblockError, one_line
from preblock.files import files_under

COHORTS = {"cws": "children who stutter", "aws": "adults who stutter", "awc": "adults who clutter"}
STUDIED_ROLES = ("Target_Child", "Target_Adult", "Participant", "Subject")
STUDIED_CODES = ("CHI", "PAR")
BULLET = re.compile(r"\x15[^\x15]*?(\d+)_(\d+)-?\x15")


def read(root: str | Path) -> Corpus:
    """The studied speakers' utterances; an event is a fragment (`&+`) or a prolongation."""
    root = folder(root)
    media: dict[str, dict[Path, Path]] = {}
    for path in audio_under(root):
        media.setdefault(path.stem.lower(), {})[path.parent] = path
    rows = [row for path in files_under(root, ".cha") for row in _utterances(path, root, media)]
    words = untimed_words({row["clip"]: row["said"] for row in rows})
    clips = clips_table(pd.DataFrame(rows))
    return Corpus("fluencybank_teaching", root, clips, restricted=True, words=words)


def parse(path: Path, text: str) -> pylangacq.CHAT:
    try:
        chat = pylangacq.CHAT.from_strs([text], strict=False)
    except ValueError as error:
        raise PreblockError(f"{path}: {one_line(error)}") from error
    if not chat.participants():
        raise PreblockError(f"{path}: no @Participants line; is it a CHAT file?")
    for number, line in enumerate(text.split("\n"), start=1):
        if not re.match(r"@|[*%][^:\s]+:|\s|$", line):  # pylangacq would pass over it
            raise PreblockError(
                f"{path}, line {number}: must start with *SPEAKER:, %tier:, @ or a tab"
            )
    return chat


def bullets_ms(tier: str) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in BULLET.findall(tier)]


@contextmanager
def located(path: Path, text: str, tier: str) -> Iterator[None]:
    """Give an error about a tier its file and line."""
    try:
        yield
    except PreblockError as error:
        found = re.search(r"(?m)^\*[^:\n]+:\s*" + r"\s+".join(map(re.escape, tier.split())), text)
        line = f", line {text.count(chr(10), 0, found.start()) + 1}" if found else ""
        raise PreblockError(f"{path}{line}: {error}") from error


def _utterances(
    path: Path, root: Path, media: dict[str, dict[Path, Path]]
) -> Iterator[dict[str, Any]]:
    text = read_text(path)
    chat = parse(path, text)
    people = chat.participants()
    studied = {
        each.code for each in people if each.role in STUDIED_ROLES or each.code in STUDIED_CODES
    }
    episode = path.relative_to(root).with_suffix("").as_posix()
    words = re.findall(r"[a-z]+", f"{root.name}/{episode}".lower())
    cohort = next((COHORTS[word] for word in reversed(words) if word in COHORTS), "other")
    named = re.search(r"^@Media:\s*([^,\n]+)", text, re.MULTILINE)
    recording = _nearest(path, media.get((named[1].strip() if named else path.stem).lower(), {}))
    for number, utterance in enumerate(chat.utterances()):
        if utterance.participant in studied and utterance.tiers:
            tier = utterance.tiers[utterance.participant]
            with located(path, text, tier):
                reading = read_tier(tier)
            found = reading.codes
            spans_ms = bullets_ms(tier) or [(0, 0)]
            yield {
                "clip": f"{episode}#{number}",
                "show": cohort,
                "episode": episode,
                # One person's interview and reading have the same file name.
                "speaker": f"{cohort}/{path.stem}/{utterance.participant}",
                "number": number,
                "said": reading.said,
                "start": spans_ms[0][0] * SAMPLE_RATE_HZ // 1000,
                "stop": spans_ms[-1][1] * SAMPLE_RATE_HZ // 1000,
                "prolongation": found["prolongation"] > 0,
                "event": found["prolongation"] + found["fragment"] > 0,
                "recording": recording and str(recording),
            }


def _nearest(transcript: Path, by_folder: dict[Path, Path]) -> Path | None:
    """The media of that name beside the transcript, else under the most similar folders."""
    if transcript.parent in by_folder:
        return by_folder[transcript.parent]
    likeness = {path: len(set(path.parts) & set(transcript.parts)) for path in by_folder.values()}
    # Media beside another transcript of the same name belongs to that one.
    free = [path for path in likeness if not (path.parent / transcript.name).exists()]
    best = [path for path in free if likeness[path] == max(map(likeness.__getitem__, free))]
    if len(best) > 1:
        raise PreblockError(
            f"{transcript}: its media could be {best[0]} or {best[1]}; put it beside"
        )
    return best[0] if best else None
