"""The formats that `preblock analyze` writes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from preblock.apps.analyze import annotations, recording_page
from preblock.apps.analyze.recording import Recording, as_csv, as_json

OVERVIEW = "recordings.html"
KIND = "analysis"
PRINTERS: dict[str, Callable[[Iterable[Recording]], Iterator[str]]] = {
    "json": as_json,
    "csv": as_csv,
}


@dataclass(frozen=True)
class Format:
    suffix: str
    write: Callable[[Recording, Path, Path], object]  # to a draft, which will lie in a folder
    max_hours: int = 48


def _text(render: Callable[[Recording], Iterable[str]]) -> Callable[[Recording, Path, Path], int]:
    return lambda recording, draft, folder: draft.write_bytes(
        "".join(render(recording)).encode(errors="replace")
    )


FORMATS = {
    "json": Format(".json", _text(lambda each: as_json([each]))),
    "csv": Format(".csv", _text(lambda each: as_csv([each]))),
    # The page holds the sound, at 19 MB an hour.
    "html": Format(".html", _text(lambda each: [recording_page.as_html(each)]), 6),
    "textgrid": Format(".TextGrid", annotations.write_textgrid),
    "audacity": Format(".txt", _text(annotations.audacity_lines)),
    "eaf": Format(".eaf", annotations.write_eaf),
}
