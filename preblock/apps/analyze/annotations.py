"""A recording's events for Praat, Audacity and ELAN, with room to mark what has been reviewed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from preblock.apps.analyze.recording import Recording
from preblock.files import readable
from preblock.labels import EVENTS_TIER, REVIEWED

# The media types that ELAN knows. It plays other sound and video as "audio/*" and "video/*".
ELAN_TYPES = {
    ".wav": "audio/x-wav",
    **dict.fromkeys((".mp4", ".m4v"), "video/mp4"),
    **dict.fromkeys((".mpg", ".mpeg"), "video/mpeg"),
    ".mov": "video/quicktime",
    **dict.fromkeys((".avi", ".mkv", ".webm", ".wmv", ".mts", ".m2ts", ".3gp"), "video/*"),
}


def write_textgrid(recording: Recording, path: Path, folder: Path) -> None:
    from praatio import textgrid

    grid = textgrid.Textgrid()
    for name, entries in ((EVENTS_TIER, _intervals(recording)), (REVIEWED, [])):
        grid.addTier(textgrid.IntervalTier(name, entries, 0, recording.duration_s))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def audacity_lines(recording: Recording) -> Iterator[str]:
    return (f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in _intervals(recording))


def write_eaf(recording: Recording, path: Path, folder: Path) -> None:
    from pympi import Eaf

    document = Eaf(author="preblock")
    document.remove_tier("default")
    sound, relative = recording.path.parent.resolve() / recording.path.name, None
    with suppress(ValueError):  # no relative path leads to another drive
        relative = Path(os.path.relpath(sound, folder.resolve())).as_posix()
        relative = readable(relative if relative.startswith("../") else f"./{relative}")
    # ELAN takes these as they stand, so they are not percent-encoded.
    url = "file:///" + readable(sound.as_posix()).removeprefix("/")
    document.add_linked_file(url, relative, ELAN_TYPES.get(sound.suffix.lower(), "audio/*"))
    for name in (EVENTS_TIER, REVIEWED):
        document.add_tier(name)
    for start_s, end_s, label in _intervals(recording):
        start_ms = round(1000 * start_s)
        document.add_annotation(
            EVENTS_TIER, start_ms, max(start_ms + 1, round(1000 * end_s)), label
        )
    document.to_file(str(path))


def _intervals(recording: Recording) -> list[tuple[float, float, str]]:
    end_s, events = recording.duration_s, recording.detection.events
    return [(each.start_s, min(each.end_s, end_s), each.type) for each in events]
