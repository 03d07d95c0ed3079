"""Hub models, converted once into the cache for engines that start without torch."""

from pathlib import Path

from preblock.console import say
from preblock.files import cached, digest
from preblock.inference.hub import identity

SPELLINGS_FILE = "spellings.json"  # British to American
WHISPER_SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")


def whisper_folder(model: str) -> Path:
    """A Whisper size, hub id or folder, converted once for the recogniser."""
    hub_id = f"openai/whisper-{model}" if model in WHISPER_SIZES else model

    def build(folder: Path) -> None:
        say(f"Preparing {hub_id}; this happens once")
        from preblock.export import to_ctranslate

        to_ctranslate.write(hub_id, folder, SPELLINGS_FILE)

    return cached(f"models/whisper-{digest(identity(hub_id))}", build)


def encoder_file(hub_id: str, layers: list[int]) -> Path:
    """The encoder that the rating heads hear through, converted once."""

    def build(path: Path) -> None:
        say(f"Preparing {hub_id}; this happens once")
        from preblock.export import encoder

        encoder.write(hub_id, layers, path)

    return cached(f"models/encoder-{digest([identity(hub_id), layers])}.onnx", build)
