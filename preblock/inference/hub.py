"""From a hub id or a local folder to what is loaded. Only downloads go to the hub."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from preblock.errors import PreblockError, one_line
from preblock.files import digest

# A bundled head fits one set of encoder weights, and a hub's main branch may move.
REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "openai/whisper-medium": "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
WHISPER_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "merges.txt",
    "normalizer.json",
    "model.safetensors",
)


def load(auto_class: Any, hub_id: str, **options: object) -> Any:
    """A model, tokenizer or config, by its class in transformers. Code that it ships is refused."""
    with located(hub_id) as source:
        return auto_class.from_pretrained(source, trust_remote_code=False, **options)


@contextmanager
def located(hub_id: str) -> Iterator[str]:
    """What to give `from_pretrained`: a pinned model's folder, or else the name as it is.

    A failure to load inside the block becomes one line.
    """
    with _hub(hub_id) as download:
        if revision := _pinned(hub_id):
            # Asked for by its commit, a cached file costs no request.
            files = [download(hub_id, name, revision=revision) for name in WHISPER_FILES]
            yield str(Path(files[0]).parent)
        else:
            yield hub_id


def identity(hub_id: str) -> str:
    """A key for what is computed from a model, whose weights may change under one name."""
    folder = Path(hub_id)
    if folder.is_dir():
        files = {path.name: path.stat() for path in folder.iterdir() if path.is_file()}
        stamps = {name: [stat.st_size, stat.st_mtime_ns] for name, stat in files.items()}
        return f"{folder.resolve()}@{digest(stamps)}"
    return f"{hub_id}@{_pinned(hub_id) or _latest(hub_id)}"


def _pinned(hub_id: str) -> str | None:
    return None if Path(hub_id).is_dir() else REVISIONS.get(hub_id)


def _latest(hub_id: str) -> str:
    """The commit of the main branch; without a network, the one that was downloaded last."""
    with _hub(hub_id) as download:
        return Path(download(hub_id, "config.json")).parent.name


@contextmanager
def _hub(hub_id: str) -> Iterator[Callable[..., str]]:
    from huggingface_hub import constants, errors, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True  # its variable is read only at import
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # else transformers asks the hub for one
    try:
        yield hf_hub_download
    except errors.HFValidationError as error:
        raise PreblockError(f"the model {hub_id} is neither a folder nor a hub id") from error
    except (OSError, ValueError) as error:
        raise PreblockError(f"cannot load the model {hub_id}: {one_line(error)}") from error
