import numpy as np
import pytest
import torch
from helpers import RATE, tone

from preblock.bench.training import plain_cnn
from preblock.models.augment import SpecAugment
from preblock.models.causal import LAGS, CausalNet, whole_window
from preblock.models.cnn import Cnn
from preblock.models.history_gru import HistoryGru
from preblock.models.log_mel import LogMel
from preblock.models.pretrained import WhisperFrames
from preblock.models.prosody import Prosody
from preblock.models.spectrum import PortableLogMel


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_cnn_has_the_papers_size_and_equals_the_textbook_one():
    ours, plain = Cnn(), plain_cnn()
    assert sum(each.numel() for each in ours.parameters()) == 616_162
    plain.load_state_dict(dict(zip(plain.state_dict(), ours.state_dict().values(), strict=True)))
    windows = torch.randn(3, 1, 32, 24)
    for network in (ours, plain):
        network(windows).square().sum().backward()
    torch.testing.assert_close(ours(windows), plain(windows))
    torch.testing.assert_close(ours.blocks[0].conv.weight.grad, plain[0].weight.grad)


def test_the_portable_front_end_equals_torchaudio():
    sounds = torch.stack(
        [torch.randn(48_000) * level for level in (0, 1e-5, 1e-3, 0.3)] + [torch.tensor(tone(3))]
    )
    wanted = LogMel()(sounds)
    assert wanted.shape == (5, 128, 94)
    torch.testing.assert_close(PortableLogMel(LogMel())(sounds), wanted, atol=2e-3, rtol=0)


def test_the_portable_front_end_survives_float16():
    noise = torch.randn(48_000)
    sounds = torch.stack(
        [noise * 0, noise * 1e-3, noise.sign(), noise * 0 + 1, torch.tensor(tone(3, level=1))]
    )
    halved = PortableLogMel(LogMel()).half()(sounds.half()).float()
    assert halved.isfinite().all()
    assert (halved - LogMel()(sounds))[:3].abs().mean() < 0.005


def test_the_gru_skips_padding():
    gru, embeddings = HistoryGru(Cnn([[4]])), torch.rand(2, 3, 128)
    padded = embeddings * torch.tensor([0, 1, 1])[:, None]
    torch.testing.assert_close(gru.fuse(padded), gru.fuse(embeddings[:, 1:]))
    assert not torch.allclose(gru.fuse(padded), gru.fuse(embeddings))


def test_spec_augment_keeps_to_its_bounds_and_leaves_padding_alone():
    windows = torch.ones(200, 2, 128, 94) * torch.tensor([0, 1])[:, None, None]
    padding, clips = SpecAugment(15, 20, 3)(windows).unbind(1)
    assert not padding.any()
    assert (clips == 0).all(dim=1).sum(dim=1).max() in (14, 15, 16)
    assert (clips == 0).all(dim=2).sum(dim=1).max() in (19, 20, 21)
    assert (clips[clips != 0] - 1).abs().max() == pytest.approx(3 / 20, abs=0.01)


def voice(periods, heights):
    ring = lambda size: np.exp(-np.arange(size) / 15) * np.sin(np.arange(size) * 0.3)  # noqa: E731
    cycles = [
        height * ring(period) for period, height in zip(periods * 200, heights * 200, strict=True)
    ]
    measures = Prosody()(torch.tensor(np.concatenate(cycles)[None]))[0]
    return dict(zip(Prosody.names, measures.tolist(), strict=True))


def test_prosody_finds_what_was_planted():
    steady = voice([80, 80], [0.5, 0.5])
    assert 100 * 2 ** (steady["pitch_st"] / 12) == pytest.approx(RATE / 80, rel=0.01)
    assert (steady["jitter"], steady["shimmer"]) == pytest.approx((0, 0), abs=0.002)
    assert voice([99, 101], [0.5, 0.5])["jitter"] == pytest.approx(0.02, abs=0.006)
    assert voice([80, 80], [0.45, 0.55])["shimmer"] == pytest.approx(0.2, abs=0.03)
    assert steady["energy_db"] - voice([80, 80], [0.05, 0.05])["energy_db"] == pytest.approx(
        20, abs=0.01
    )


def test_silence_has_no_pitch():
    assert Prosody()(torch.zeros(1, 48_000))[0].isnan().tolist() == [True] * 4 + [False] * 3


def test_whisper_hears_what_its_own_code_would_give_it(tiny_models):
    from transformers import WhisperFeatureExtractor, WhisperModel

    folder = tiny_models["whisper"]
    sound = torch.randn(1, 48_000) * 0.01 + torch.tensor(tone(3))
    sound *= 0.05 / sound.square().mean().sqrt()
    mel = WhisperFeatureExtractor()(sound[0].numpy(), sampling_rate=RATE, max_length=48_000)
    encoder = WhisperModel.from_pretrained(folder).encoder
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(
        encoder.embed_positions.weight[:150]
    )
    encoder.config.max_source_positions = 150
    wanted = encoder(torch.tensor(np.array(mel.input_features))).last_hidden_state
    wanted = wanted.unflatten(1, (50, 3)).mean(dim=2).transpose(1, 2)
    torch.testing.assert_close(
        WhisperFrames(str(folder), [2])(sound / 9), wanted, atol=1e-3, rtol=0
    )


def test_the_causal_net_is_small_and_finds_a_repeat_at_its_lag():
    network = CausalNet()
    assert sum(each.numel() for each in network.parameters()) < 1_000_000
    likeness = network._likeness(torch.randn(1, 128, 7).repeat(1, 1, 4), whole_window)
    assert (likeness[0] > 1.99).all(dim=1).nonzero().flatten().tolist() == [LAGS - 7]
