import pytest
import torch

from preblock.models.causal_frames import CausalFrameNet, WideRangeLogMel, whole_steps
from preblock.models.frames import FrameHead, WhisperAt40ms
from preblock.models.pretrained import WhisperEncoder
from preblock.models.spectral_augment import across_windows, another_recording


@pytest.fixture
def sound():
    torch.manual_seed(0)
    return 0.05 * torch.randn(2, 96_000) * torch.rand(2, 96).repeat_interleave(1000, dim=1)


@torch.no_grad()
def test_the_causal_net_hears_only_its_window_at_any_level_or_offset(sound):
    front_end, network = WideRangeLogMel(250, 40), CausalFrameNet(40, 16, 16).eval()

    def latest(samples):
        heard = network.hear(whole_steps(front_end(samples)))
        return torch.cat([heard.window, heard.now[:, -1], heard.frames[:, -8:].flatten(1)], dim=1)

    for other in (sound[:, -48_000:], sound / 20, sound + 0.05):
        torch.testing.assert_close(latest(other), latest(sound), atol=1e-3, rtol=0)
    assert not torch.allclose(latest(sound.flip(1)), latest(sound), atol=1e-3)


def test_a_layer_computes_the_same_in_training_and_in_use(sound):
    network, spectra = CausalFrameNet(40, 16, 16), whole_steps(WideRangeLogMel(250, 40)(sound))
    network.hear(spectra)  # so that batch norm has statistics
    in_use = network.eval().hear(spectra).frames
    for layer in (*network.early, *network.middle, *network.late):
        layer.training = True
    torch.testing.assert_close(network.hear(spectra).frames, in_use, atol=1e-4, rtol=0)


def test_whisper_at_40_ms_starts_as_whisper_does(tiny_models, sound):
    sound, given = sound[:, :48_000] - sound[:, :48_000].mean(dim=1, keepdim=True), []
    ours, plain = (kind(tiny_models["whisper"], [2]) for kind in (WhisperAt40ms, WhisperEncoder))
    for each in (ours, plain):
        each.encoder.layers[0].register_forward_pre_hook(lambda _, args: given.append(args[0]))
    assert ours(sound / 100 + 0.01).shape == (2, 75, 24)
    plain(0.05 * sound / sound.std(dim=1, keepdim=True))
    torch.testing.assert_close(*given, atol=1e-2, rtol=0)


def test_a_window_scores_as_the_mean_of_its_ten_highest_frames():
    frames = torch.randn(3, 75, 7).round(decimals=1)  # with ties
    wanted = frames.topk(10, dim=1).values.mean(dim=1)
    torch.testing.assert_close(FrameHead(4, 4, [1]).pooled(frames), wanted)


def test_another_recording_moves_the_teachers_frames_with_the_sound():
    torch.manual_seed(0)
    spectra, marks = torch.full((50, 40, 191), -2.0), torch.zeros(50, 1, 96)
    spectra[:, :, 94:98], marks[:, :, 47:49] = 1, 1
    moved, frames = another_recording(spectra, marks)
    loudest = moved.mean(dim=1).argmax(dim=1)
    assert (loudest / 2 - frames[:, 0].argmax(dim=1)).abs().max() < 3
    assert loudest.float().std() > 2
    for _ in range(5):
        moved, frames = across_windows(spectra, marks)
        assert (moved[:, 0].argmax(dim=1) / 2 - frames[:, 0].argmax(dim=1)).abs().max() <= 1
