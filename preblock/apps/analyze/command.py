"""`preblock analyze`: scores and events for recordings."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from preblock import audio
from preblock.apps.analyze import recording_page
from preblock.apps.analyze.formats import FORMATS, KIND, OVERVIEW, PRINTERS
from preblock.apps.analyze.recording import SUMMARY_HEADER, Recording, Summary
from preblock.console import print_table, progress_bar, say, say_error
from preblock.errors import PreblockError
from preblock.files import expand, readable
from preblock.inference.model import SENSITIVITY, Model
from preblock.inference.voice_activity import Envelope
from preblock.outputs import Output, output_paths, relative_names, source
from preblock.training.loading import load_model

TITLE = "Stuttering events, as a model hears them. Not a diagnosis."


def analyze_all(
    given: Sequence[Path],
    model_reference: str,
    file_format: str | None,
    out: Path | None,
    force: bool = False,
    sensitivity: float = SENSITIVITY,
) -> int:
    """Analyze and print. A bad file is named and the rest are done; returns how many were bad."""
    paths = expand(given, "audio", *audio.SUFFIXES)
    names = relative_names(paths, given)
    chosen, folder = FORMATS[file_format or "json"], out or Path()
    writes = out is not None or file_format not in (None, *PRINTERS)
    source_of = cache(source)

    def overview(listed: Iterable[Path]) -> Output:
        return Output(folder / OVERVIEW, "overview", [*map(source_of, listed)], force)

    if has_overview := file_format == "html" and len(paths) > 1:
        overview(path for path in paths if os.access(path, os.R_OK)).check()
    model, summaries, done = load_model(model_reference), dict[Path, Summary](), list[Path]()
    model.thresholds(sensitivity)  # refuses a bad one once, not for each file
    if model.description.training_data["simulated"]:
        say("This model learned from simulated speech: do not rely on it for real voices.")
    if file_format == "csv":
        say(model.description.notice)

    def recordings() -> Iterator[Recording]:
        jobs = zip(paths, names, output_paths(names, folder, chosen.suffix, OVERVIEW), strict=True)
        for number, (path, name, target) in enumerate(jobs, start=1):
            try:
                if writes:
                    (output := Output(target, KIND, [source_of(path)], force)).check()
                with progress_bar(f"{number}/{len(paths)} {name}") as show_progress:
                    recording = analyze(
                        model, path, name, chosen.max_hours, sensitivity, show_progress
                    )
                    if writes:
                        with output.draft() as draft:
                            chosen.write(recording, draft, target.parent)
            except (PreblockError, OSError) as error:
                say_error(error)
            else:
                summaries[target] = recording.summary()
                done.append(path)
                yield recording

    if file_format and not writes:
        sys.stdout.writelines(PRINTERS[file_format](recordings()))
    elif sum(1 for _ in recordings()):
        print_table(TITLE, SUMMARY_HEADER, [each.cells() for each in summaries.values()])
        if has_overview:
            pages = {page.relative_to(folder).as_posix(): each for page, each in summaries.items()}
            overview(done).write_text(recording_page.overview(pages, model.description))
            print(f"Wrote {folder / OVERVIEW}")
        elif writes:
            first, *rest = summaries
            print(f"Wrote {first}" + f" and {len(rest)} more" * bool(rest))
    return len(paths) - len(summaries)


def analyze(
    model: Model,
    path: Path,
    name: str,
    max_hours: int,
    sensitivity: float = SENSITIVITY,
    show_progress: Callable[[float], None] = lambda share: None,
) -> Recording:
    expected_s, envelope = audio.duration_s(path), Envelope()
    if expected_s and expected_s > max_hours * 3600:
        raise PreblockError(f"{path}: longer than the limit of {max_hours} hours; split it")

    def measured_blocks() -> Iterator[audio.Samples]:
        for block in audio.blocks(path):
            yield block
            envelope.push(block)
            if expected_s:
                show_progress(envelope.samples / audio.SAMPLE_RATE_HZ / expected_s)

    detection = model.hear(measured_blocks(), sensitivity)
    duration_s = envelope.samples / audio.SAMPLE_RATE_HZ
    return Recording(
        path, readable(name), duration_s, detection, sensitivity, model.description, envelope.levels
    )
