"""How much sound a WAV file holds, whatever its header says."""

import os
import struct
from typing import BinaryIO, NamedTuple

PIPED_BYTES = 0x7FFF0000  # a program that writes to a pipe gives this size or more
PADDING_BYTES = 1024  # so little after the samples is a tag or padding, and not sound


class Length(NamedTuple):
    stated_s: float
    found_s: float


def length(file: BinaryIO) -> Length | None:
    """None unless it is a WAV. A recorder writes the length last, so a crash leaves it stale."""
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    start = file.read(12)
    if (start[:4], start[8:]) != (b"RIFF", b"WAVE"):
        return None
    at, bytes_per_s = 12, 0
    while (chunk := _chunk(file, at)) and chunk[0] != b"data":
        if chunk[0] == b"fmt ":
            bytes_per_s = int.from_bytes(file.read(12)[8:], "little")
        at += 8 + chunk[1] + chunk[1] % 2
    if not chunk or not bytes_per_s:
        return None
    first, stated = at + 8, chunk[1]
    found = end - first
    if found < PIPED_BYTES <= stated:
        stated = found
    elif found > stated and _is_metadata(file, first + stated, end):
        found = stated
    return Length(stated / bytes_per_s, found / bytes_per_s)


def _chunk(file: BinaryIO, at: int) -> tuple[bytes, int] | None:
    """The name and size of the chunk that would start here."""
    file.seek(at)
    return struct.unpack("<4sI", header) if len(header := file.read(8)) == 8 else None


def _is_metadata(file: BinaryIO, at: int, end: int) -> bool:
    if end - at <= PADDING_BYTES:
        return True
    for start in {at, at + at % 2}:  # not every writer pads to an even size
        name, size = _chunk(file, start) or (b"", 0)
        if name[:3] == b"ID3" or (name.strip(b"_ ").isalnum() and start + 8 + size <= end):
            return True
    return False
