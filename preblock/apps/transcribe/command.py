"""`preblock transcribe`: what the speaker meant to say."""

import json
from collections.abc import Sequence
from pathlib import Path

from preblock import audio
from preblock.apps.transcribe import transcript
from preblock.apps.transcribe.transcript import Spoken
from preblock.console import progress_bar, say, say_error
from preblock.errors import PreblockError
from preblock.export.converted import whisper_folder
from preblock.files import expand
from preblock.inference import intended, language
from preblock.inference.chunking import parts
from preblock.inference.recogniser import PART_S, Recogniser
from preblock.inference.session import cores
from preblock.outputs import Output, output_paths, relative_names, source

WRITERS = {"text": transcript.as_text, "srt": transcript.as_srt, "vtt": transcript.as_vtt}
SUFFIXES = {"text": ".txt", "json": ".json", "srt": ".srt", "vtt": ".vtt"}


def transcribe_all(
    given: Sequence[Path],
    model: str,
    file_format: str,
    out: Path | None,
    keep_disfluencies: bool,
    force: bool = False,
    assume_english: bool = False,
) -> int:
    """A bad file is named and the rest are done; returns how many were bad."""
    paths = expand(given, "audio", *audio.SUFFIXES)
    if len(paths) > 1 and file_format in ("srt", "vtt"):
        out = out or Path()
    recogniser, objects, bad = Recogniser(whisper_folder(model), cores()), [], 0
    check = (
        None if assume_english else language.LanguageCheck(whisper_folder(language.MODEL), cores())
    )
    names = relative_names(paths, given)
    jobs = zip(paths, names, output_paths(names, out or Path(), SUFFIXES[file_format]), strict=True)
    for number, (path, name, target) in enumerate(jobs, start=1):
        try:
            if out:
                (output := Output(target, "transcript", [source(path)], force)).check()
            words = transcribe(
                recogniser, check, path, file_format != "text", f"{number}/{len(paths)} {name}"
            )
            if not words:
                say(f"{path}: no speech was heard")
            if file_format == "json":
                objects.append(transcript.as_object(str(path), words, keep_disfluencies))
                text = _json(objects[-1:])
            else:
                text = WRITERS[file_format](words if keep_disfluencies else transcript.meant(words))
            if out:
                output.write_text(text)
                print(f"Wrote {target}")
            elif file_format != "json":
                print(f"{name}: " * (len(paths) > 1) + text, end="", flush=True)
        except (PreblockError, OSError) as error:
            say_error(error)
            bad += 1
    if file_format == "json" and not out:
        print(_json(objects), end="")
    return bad


def transcribe(
    recogniser: Recogniser,
    check: language.LanguageCheck | None,
    path: Path,
    timed: bool,
    title: str = "",
) -> list[Spoken]:
    heard, duration_s = [], audio.duration_s(path)
    blocks = audio.blocks(path)
    english = check.only_english(parts(blocks, PART_S), path) if check else blocks
    with progress_bar(title) as show_progress:
        for word in recogniser.words(english, timed):
            heard.append(word)
            show_progress(word.end_s / duration_s if duration_s else 0)
    flags = intended.tag([word.text for word in heard])
    return [Spoken(*word, frozenset(found)) for word, found in zip(heard, flags, strict=True)]


def _json(objects: list[dict[str, object]]) -> str:
    return json.dumps(objects, indent=2) + "\n"
