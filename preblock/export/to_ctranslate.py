"""Whisper for faster-whisper's engine, with 8-bit weights."""

from pathlib import Path

from ctranslate2.converters import TransformersConverter

from preblock.errors import PreblockError, one_line
from preblock.files import write_json
from preblock.models.pretrained import quiet_transformers


def write(hub_id: str, folder: Path, spellings_name: str) -> None:
    transformers = quiet_transformers()
    try:
        if transformers.AutoConfig.from_pretrained(hub_id).model_type != "whisper":
            raise PreblockError(f"{hub_id} is not a Whisper model")
        copied = ["tokenizer.json", "preprocessor_config.json"]
        TransformersConverter(hub_id, copy_files=copied).convert(str(folder), quantization="int8")
        tokenizer = transformers.AutoTokenizer.from_pretrained(hub_id)
    except (OSError, ValueError) as error:
        raise PreblockError(f"cannot load the model {hub_id}: {one_line(error)}") from error
    write_json(folder / spellings_name, tokenizer.english_spelling_normalizer or {})
