"""`preblock analyze`: scores and events for recordings."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from preblock import audio
from preblock.console import print_table, progress_bar, say, say_error
from preblock.errors import PreblockError
from preblock.files import files_under, write_text
from preblock.loading import load_model
from preblock.report.recording import SUMMARY_HEADER, WRITERS, Recording
from preblock.runtime.model import Model
from preblock.runtime.stream import Decision

MAX_HOURS = 48


def analyze_all(
    given: Sequence[Path], model_reference: str, file_format: str | None, out: Path | None
) -> int:
    """Analyze and print. A bad file is named and the rest are done; returns how many were bad."""
    paths, model = find_recordings(given), load_model(model_reference)
    common = os.path.commonpath([path.parent.resolve() for path in paths])
    summaries = []

    def recordings() -> Iterator[Recording]:
        for number, path in enumerate(paths, start=1):
            name = str(path.parent.resolve().relative_to(common) / path.name)
            try:
                with progress_bar(f"{number}/{len(paths)} {name}") as show_progress:
                    recording = analyze(model, path, name, show_progress)
            except (PreblockError, OSError) as error:
                say_error(error)
            else:
                summaries.append(recording.summary())
                yield recording

    if model.description.training_data["simulated"]:
        say("This model learned from simulated speech: do not rely on it for real voices.")
    if file_format and not out:
        sys.stdout.writelines(WRITERS[file_format](recordings()))
        return len(paths) - len(summaries)
    file_format = file_format or "json"
    for recording in recordings():
        if out:
            text = "".join(WRITERS[file_format]([recording]))
            write_text(out / f"{recording.name}.{file_format}", text)
    if summaries:
        print_table(
            "Stuttering events, as a model hears them. Not a diagnosis.", SUMMARY_HEADER, summaries
        )
    return len(paths) - len(summaries)


def find_recordings(given: Sequence[Path]) -> list[Path]:
    """Files as they are, and the audio at any depth in folders."""
    paths = [
        found
        for path in given
        for found in (files_under(path, *audio.SUFFIXES) if path.is_dir() else [path])
    ]
    if not paths:
        raise PreblockError(f"no audio files in {', '.join(map(str, given))}")
    return list(dict.fromkeys(paths))


def analyze(
    model: Model, path: Path, name: str, show_progress: Callable[[float], None]
) -> Recording:
    expected_s, samples = audio.duration_s(path), 0
    if expected_s and expected_s > MAX_HOURS * 3600:
        raise PreblockError(f"{path}: longer than the limit of {MAX_HOURS} hours; split it")

    def counted_blocks() -> Iterator[audio.Samples]:
        nonlocal samples
        for block in audio.blocks(path):
            yield block
            samples += len(block)
            if expected_s:
                show_progress(samples / audio.SAMPLE_RATE_HZ / expected_s)

    decisions = list(model.decide(counted_blocks()))
    duration_s = samples / audio.SAMPLE_RATE_HZ
    # A file shorter than a window is padded, as `score` pads it.
    decisions = decisions or [Decision(duration_s, model.score(path))]
    return Recording(path, name, duration_s, decisions, model.events(decisions), model.description)
