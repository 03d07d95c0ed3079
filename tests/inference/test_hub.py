import json
import shutil

import pytest
import torch
import transformers
from huggingface_hub import constants, get_session
from huggingface_hub.utils import build_hf_headers

from preblock.errors import PreblockError
from preblock.files import write_text
from preblock.inference import hub
from preblock.models.pretrained import Wav2vec2Mean, WhisperFrames, from_hub


@pytest.mark.parametrize("stored", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(("name", "kind"), [("whisper", WhisperFrames), ("wav2vec2", Wav2vec2Mean)])
def test_a_model_stored_in_16_bits_computes_in_float32(tiny_models, tmp_path, name, kind, stored):
    model = transformers.AutoModel.from_pretrained(tiny_models[name])
    model.to(stored).save_pretrained(tmp_path / "16")
    model.float().save_pretrained(tmp_path / "32")
    samples = torch.randn(1, 16_000, generator=torch.Generator().manual_seed(0)) / 10
    found, wanted = (kind(str(tmp_path / bits))(samples) for bits in ("16", "32"))
    torch.testing.assert_close(found, wanted)


def test_a_cached_pinned_model_loads_with_no_request(monkeypatch):
    with hub.located("openai/whisper-base") as folder:
        assert folder.endswith("e37978b90ca9030d5170a5c07aadb050351a65bb")
    monkeypatch.setattr(type(get_session()), "send", lambda *_, **__: pytest.fail("a request"))
    assert from_hub("openai/whisper-base").config.d_model == 512
    assert hub.load(transformers.AutoTokenizer, "openai/whisper-base").english_spelling_normalizer
    assert "torch" not in build_hf_headers()["user-agent"]


def test_a_models_own_code_is_not_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(PreblockError, match="custom code"):
        from_hub(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_identity_follows_the_weights(tiny_models, tmp_path):
    assert hub.REVISIONS["openai/whisper-base"] in hub.identity("openai/whisper-base")
    folder = str(shutil.copytree(tiny_models["bert"], tmp_path / "bert"))
    before = hub.identity(folder)
    assert hub.identity(folder) == before
    config = transformers.AutoConfig.from_pretrained(folder)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    assert hub.identity(folder) != before


def test_identity_follows_an_unpinned_models_revision(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(PreblockError, match="cannot load the model lab/encoder"):
        hub.identity("lab/encoder")
    downloads = tmp_path / "models--lab--encoder"
    for commit in ("a" * 40, "b" * 40):
        write_text(downloads / "snapshots" / commit / "config.json", "{}")
        write_text(downloads / "refs" / "main", commit)
        assert hub.identity("lab/encoder") == f"lab/encoder@{commit}"


def test_a_mistyped_folder_is_one_line(tmp_path):
    with pytest.raises(PreblockError, match="typo is neither a folder nor a hub id"):
        hub.identity(str(tmp_path / "typo"))
