"""The formats that `preblock analyze` writes, and where each file goes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from preblock.apps.analyze import annotations, recording_page
from preblock.apps.analyze.recording import Recording, as_csv, as_json
from preblock.errors import PreblockError

OVERVIEW = "recordings.html"
PRINTERS: dict[str, Callable[[Iterable[Recording]], Iterator[str]]] = {
    "json": as_json,
    "csv": as_csv,
}


@dataclass(frozen=True)
class Output:
    suffix: str
    write: Callable[[Recording, Path], object]
    is_ours: Callable[[Path], bool]  # whether an existing file holds nothing that a user made
    max_hours: int = 48

    def require_free(self, path: Path) -> None:
        if path.exists() and not self.is_ours(path):
            raise PreblockError(f"{path} exists and may hold your work; move it, or use --out")


def _text(render: Callable[[Recording], Iterable[str]]) -> Callable[[Recording, Path], object]:
    return lambda recording, path: path.write_bytes(
        "".join(render(recording)).encode(errors="replace")
    )


def _head_holds(sign: str) -> Callable[[Path], bool]:
    def check(path: Path) -> bool:
        with path.open("rb") as file:
            return sign.encode() in file.read(200)

    return check


OUTPUTS = {
    "json": Output(".json", _text(lambda each: as_json([each])), _head_holds('[{"file": ')),
    "csv": Output(".csv", _text(lambda each: as_csv([each])), _head_holds("file,kind,start_s")),
    # The page holds the sound, at 19 MB an hour.
    "html": Output(
        ".html",
        _text(lambda each: [recording_page.as_html(each)]),
        _head_holds(recording_page.MARK),
        6,
    ),
    # These are made to be corrected, so none is ever replaced.
    "textgrid": Output(".TextGrid", annotations.write_textgrid, lambda path: False),
    "audacity": Output(".txt", annotations.write_audacity, lambda path: False),
    "eaf": Output(".eaf", annotations.write_eaf, lambda path: False),
}
