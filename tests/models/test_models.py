import numpy as np
import pytest
import torch
from helpers import RATE, tone

from preblock.bench.training import plain_cnn
from preblock.models.augment import SpecAugment
from preblock.models.cnn import Cnn
from preblock.models.history_gru import HistoryGru
from preblock.models.log_mel import LogMel
from preblock.models.portable_mel import PortableLogMel
from preblock.models.prosody import Prosody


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
