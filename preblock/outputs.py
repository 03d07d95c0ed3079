"""Where the files that users ask for go, and the one rule for writing them.

A file is replaced only if we wrote it, from the same source, and nobody has changed it since.
Only such files are ever deleted. What we wrote is recorded in a hidden folder beside it, by
checksum, so the rule still holds after the folder is moved.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from preblock.errors import PreblockError
from preblock.files import (
    RECORDS_FOLDER,
    checksum,
    checksums,
    digest,
    read_json,
    scratch_folder,
    unchanged,
    write_json,
)

RECORD_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Output:
    """A file that a user asked for, with any that go beside it, such as a report's tables."""

    path: Path
    kind: str  # such as "transcript", since two commands may want one name
    sources: Collection[str] = ()  # see `source`; more may be added later, as visits to a trend
    force: bool = False

    def check(self, *beside: str) -> None:
        """Refuse now what `draft` would refuse after the work is done."""
        self._check([self.path.name, *beside])

    @contextmanager
    def draft(self, keep: Collection[str] = ()) -> Iterator[Path]:
        """Yield a scratch path. It and all that is written beside it are put in place, or none.

        Our earlier files that are not written again are deleted, but for the files and folders
        that `keep` names when the block ends.
        """
        folder = self.path.parent
        nearest = next(each for each in self.path.absolute().parents if each.is_dir())
        with scratch_folder(nearest, digest(str(self.path.absolute()))) as scratch:
            self.check()
            yield scratch / self.path.name
            written, earlier = checksums(scratch), self._ours()
            self._check(written)
            kept = {name: earlier[name] for name in earlier if Path(name).parts[0] in keep}
            for name in earlier.keys() - written.keys() - kept.keys():
                _delete(folder, name, earlier[name])
            for name in written:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).replace(folder / name)
            record = {"kind": self.kind, "sources": sorted(self.sources), "files": kept | written}
            write_json(self._record, {"format_version": RECORD_FORMAT_VERSION, **record})

    def write_text(self, text: str) -> None:
        with self.draft() as draft:
            draft.write_text(text, encoding="utf-8", errors="replace", newline="")

    @property
    def _record(self) -> Path:
        return self.path.parent / RECORDS_FOLDER / digest(self.path.name)

    def _ours(self) -> dict[str, str]:
        """The checksum of each file that we wrote here from this source, by its name."""
        record = read_json(self._record)
        if (record.get("format_version"), record.get("kind")) != (RECORD_FORMAT_VERSION, self.kind):
            return {}
        return record["files"] if set(record["sources"]) <= set(self.sources) else {}

    def _check(self, names: Iterable[str]) -> None:
        ours, record = self._ours(), read_json(self._record)
        for name in names:
            path = self.path.parent / name
            if path.is_dir():
                raise PreblockError(f"{path} is a folder; move it, or choose another --out")
            if blocking := next((each for each in path.parents if each.is_file()), None):
                raise PreblockError(f"{blocking} is not a folder; move it, or choose another --out")
            if self.force or not os.path.lexists(path) or unchanged(path, ours.get(name)):
                continue
            if name in ours:
                why = "has been changed since preblock wrote it"
            elif name not in record.get("files", ()):
                why = "exists and may hold your work"
            elif record.get("kind") == self.kind:
                why = "was made from another recording"
            else:
                why = f"holds preblock's {record.get('kind')}"
            raise PreblockError(f"{path} {why}; choose another --out, or add --force to replace it")


def _delete(folder: Path, name: str, earlier_checksum: str) -> None:
    """An unchanged file inside `folder`, and the subfolders that this leaves empty."""
    path = folder / name
    if path.resolve().is_relative_to(folder.resolve()) and unchanged(path, earlier_checksum):
        path.unlink()
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def source(recording: Path) -> str:
    """A recording is known by its content: recorders reuse names, and people rename files."""
    return checksum(recording)


def relative_names(paths: Sequence[Path], given: Sequence[Path]) -> list[str]:
    """Each found file's path from the deepest folder that holds all that was given."""
    folders = [(path if path.is_dir() else path.parent).absolute() for path in given]
    common = os.path.commonpath([*map(os.path.normpath, folders)])
    return [os.path.relpath(path, common) for path in paths]


def output_paths(names: Sequence[str], folder: Path, suffix: str, *taken: str) -> list[Path]:
    """talk.m4a becomes talk.SUFFIX, as Praat and players expect, unless that could name two."""
    short = [str(Path(name).with_suffix(suffix)) for name in names]
    long = [name + suffix for name in names]
    uses = Counter(name.casefold() for name in (*short, *long, *taken))
    return [
        folder / (first if uses[first.casefold()] == 1 else second)
        for first, second in zip(short, long, strict=True)
    ]
