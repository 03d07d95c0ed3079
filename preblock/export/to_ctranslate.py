"""Whisper for faster-whisper's engine, with 8-bit weights."""

from pathlib import Path

from ctranslate2.converters import TransformersConverter

from preblock.errors import PreblockError
from preblock.files import write_json
from preblock.inference import hub
from preblock.models.pretrained import quiet_transformers


def write(hub_id: str, folder: Path, spellings_name: str) -> None:
    transformers = quiet_transformers()
    if hub.load(transformers.AutoConfig, hub_id).model_type != "whisper":
        raise PreblockError(f"{hub_id} is not a Whisper model")
    with hub.located(hub_id) as source:
        copied = ["tokenizer.json", "preprocessor_config.json"]
        TransformersConverter(source, copy_files=copied).convert(str(folder), quantization="int8")
    tokenizer = hub.load(transformers.AutoTokenizer, hub_id)
    write_json(folder / spellings_name, tokenizer.english_spelling_normalizer or {})
