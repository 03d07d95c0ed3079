"""A recording's events for Praat, Audacity and ELAN, with room to mark what has been reviewed."""

import mimetypes
from pathlib import Path

from preblock.apps.analyze.recording import Recording
from preblock.labels import EVENTS_TIER, REVIEWED


def write_textgrid(recording: Recording, path: Path) -> None:
    from praatio import textgrid

    grid = textgrid.Textgrid()
    for name, entries in ((EVENTS_TIER, _intervals(recording)), (REVIEWED, [])):
        grid.addTier(textgrid.IntervalTier(name, entries, 0, recording.duration_s))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def write_audacity(recording: Recording, path: Path) -> None:
    lines = (f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in _intervals(recording))
    path.write_text("".join(lines), encoding="utf-8")


def write_eaf(recording: Recording, path: Path) -> None:
    from pympi import Eaf

    document, sound = Eaf(author="preblock"), recording.path.absolute()
    document.remove_tier("default")
    kind = mimetypes.guess_type(sound)[0] or "audio/*"
    document.add_linked_file(sound.as_uri(), f"./{sound.name}", kind)
    for name in (EVENTS_TIER, REVIEWED):
        document.add_tier(name)
    for start_s, end_s, label in _intervals(recording):
        start_ms = round(1000 * start_s)
        document.add_annotation(
            EVENTS_TIER, start_ms, max(start_ms + 1, round(1000 * end_s)), label
        )
    document.to_file(str(path))


def _intervals(recording: Recording) -> list[tuple[float, float, str]]:
    end_s = recording.duration_s
    return [(each.start_s, min(each.end_s, end_s), each.type) for each in recording.events]
