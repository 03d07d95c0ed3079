"""Which clips have usable audio, and a digest of each that follows its sound, not its name."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from preblock import audio
from preblock.console import track
from preblock.corpora.corpus import Corpus
from preblock.errors import PreblockError
from preblock.files import cache_dir, digest, read_json, write_text

STATUSES = ("ok", "missing", "empty", "unreadable")
RECORDING_SLACK_SAMPLES = audio.SAMPLE_RATE_HZ // 10  # label times are rounded


class Finding(NamedTuple):
    status: str
    samples: int = 0
    digest: str = ""


class Span(NamedTuple):
    """Samples `start` to `stop` of a file."""

    path: str
    start: int
    stop: int
    digest: str


def audit(corpus: Corpus) -> pd.DataFrame:
    """The corpus's clips with `audio` (a status) and `span` (where it is "ok", else None).

    A clip without a usable file of its own is cut from its episode's recording.
    """
    clips = corpus.clips
    own = inspect(clips["file"], corpus.root)
    unusable = ~clips["file"].isin([path for path in own if own[path].status == "ok"])
    whole = inspect(clips["recording"][unusable], corpus.root)
    statuses: list[str] = []
    spans: list[Span | None] = []
    columns = (clips[name].tolist() for name in ("file", "recording", "start", "stop"))
    for file, recording, start, stop in zip(*columns, strict=True):
        finding, span = own.get(file, Finding("missing")), None
        if finding.status == "ok":
            span = Span(file, 0, finding.samples, finding.digest)
        elif recording in whole:
            span = cut(recording, whole[recording], start, stop)
            if whole[recording].status != "ok":
                finding = whole[recording]
        statuses.append("ok" if span else finding.status)
        spans.append(span)
    return clips.assign(audio=statuses, span=pd.Series(spans, clips.index, dtype=object))


def cut(path: str, recording: Finding, start: int, stop: int) -> Span | None:
    """A stretch of a recording, if the recording holds it."""
    if start < min(stop, recording.samples) and stop <= recording.samples + RECORDING_SLACK_SAMPLES:
        return Span(path, start, stop, f"{recording.digest}:{start}:{stop}")
    return None


def count_audio(clips: pd.DataFrame) -> dict[str, int]:
    return {status: int((clips["audio"] == status).sum()) for status in STATUSES}


def broken_promises(clips: pd.DataFrame) -> list[str]:
    """A message for each clip whose audio a table names, and that is not usable."""
    lacking = clips[clips["source"].notna() & (clips["audio"] != "ok")]
    cut_short = lacking["recording"].map(lambda path: isinstance(path, str) and Path(path).exists())
    why = lacking["audio"].mask(
        cut_short.astype(bool) & (lacking["audio"] == "missing"), "past the end of its recording"
    )
    rows = zip(lacking["source"], lacking["clip"], why, strict=True)
    return [f"{source}: the audio of {clip} is {status}" for source, clip, status in rows]


def inspect(paths: pd.Series, root: Path) -> dict[str, Finding]:
    """Decode each file once; later calls remember the result until the file changes."""
    stamps = {path: _stamp(Path(path)) for path in paths.dropna().unique()}
    memo_path = cache_dir() / "audit" / f"{digest([audio.VERSION, str(root)])}.json"
    memo = read_json(memo_path) if stamps else {}
    if stale := [path for path in stamps if memo.get(path, [None])[0] != stamps[path]]:
        with ThreadPoolExecutor(4) as pool:
            findings = track(pool.map(_decode, stale), "Checking audio", len(stale))
            for path, finding in zip(stale, findings, strict=True):
                memo[path] = [stamps[path], *finding]
        write_text(memo_path, json.dumps(memo))
    return {path: Finding(*memo[path][1:]) for path in stamps}


def _stamp(path: Path) -> list[int]:
    try:
        stat = path.stat()
    except OSError:
        return []
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def _decode(path: str) -> Finding:
    if not Path(path).exists():
        return Finding("missing")
    sound, samples = hashlib.sha256(), 0
    try:
        for block in audio.blocks(path, whole=True):
            sound.update(np.ascontiguousarray(block).data)
            samples += len(block)
    except audio.EmptyAudioError:
        return Finding("empty")
    except audio.CutOffError:  # no use as a clip, but a recording still gives the clips it holds
        return Finding("unreadable", samples, sound.hexdigest()[:16])
    except PreblockError:
        return Finding("unreadable")
    return Finding("ok", samples, sound.hexdigest()[:16])
