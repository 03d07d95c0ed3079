"""Frozen encoders from the Hugging Face hub."""

import logging
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import melscale_fbanks

from preblock.audio import SAMPLE_RATE_HZ
from preblock.errors import PreblockError, one_line
from preblock.models.spectrum import MelDecibels

WHISPER_N_FFT, WHISPER_HOP, WHISPER_RANGE_DB = 400, 160, 80
SPEECH_RMS = 0.05
JOINED_FRAMES = 3


def quiet_transformers() -> Any:
    logging.getLogger("torch.utils._pytree").setLevel(logging.ERROR)  # notes on others' imports
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def from_hub(hub_id: str) -> Any:
    """A hub id or a local folder."""
    transformers = quiet_transformers()
    try:
        return transformers.AutoModel.from_pretrained(hub_id).eval().requires_grad_(False)
    except (OSError, ValueError) as error:
        raise PreblockError(f"cannot load the model {hub_id}: {one_line(error)}") from error


class Wav2vec2Mean(nn.Module):
    """(clips, samples) -> the mean over time of wav2vec 2.0's last layer."""

    cache_dtype = torch.float16

    def __init__(self, hub_id: str) -> None:
        super().__init__()
        self.encoder = from_hub(hub_id)

    def forward(self, samples: Tensor) -> Tensor:
        # Zero mean and unit variance, as the model's own feature extractor gives it.
        samples = functional.layer_norm(samples, samples.shape[1:], eps=1e-7)
        return self.encoder(samples).last_hidden_state.mean(dim=1)


class WhisperFrames(nn.Module):
    """(clips, samples) -> (clips, width of `layers` together, a frame every 60 ms).

    Whisper hears the window as it is, without padding to 30 s, and at one level of loudness.
    """

    cache_dtype = torch.float16

    def __init__(self, hub_id: str, layers: list[int]) -> None:
        super().__init__()
        model = from_hub(hub_id)
        if model.config.model_type != "whisper" or max(layers) > model.config.encoder_layers:
            raise PreblockError(f"{hub_id} is not a Whisper model with {max(layers)} layers")
        self.encoder, self.layers = model.encoder, layers
        del self.encoder.layers[max(layers) :]
        bins, bands = WHISPER_N_FFT // 2 + 1, model.config.num_mel_bins
        filters = melscale_fbanks(
            bins, 0, SAMPLE_RATE_HZ / 2, bands, SAMPLE_RATE_HZ, "slaney", "slaney"
        )
        self.spectrum = MelDecibels(torch.hann_window(WHISPER_N_FFT), filters, floor_power=1e-10)

    def forward(self, samples: Tensor) -> Tensor:
        encoder, rms = self.encoder, samples.square().mean(dim=1, keepdim=True).sqrt()
        frames = self.log_mel(samples * SPEECH_RMS / rms.clamp(min=1e-5))
        frames = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(frames))))
        frames = frames.transpose(1, 2) + encoder.embed_positions.weight[: frames.shape[2]]
        kept = []
        for number, layer in enumerate(encoder.layers, start=1):
            frames = layer(frames, None)
            if number in self.layers:
                kept.append(functional.layer_norm(frames, frames.shape[2:]))
        return functional.avg_pool1d(torch.cat(kept, dim=2).transpose(1, 2), JOINED_FRAMES)

    def log_mel(self, samples: Tensor) -> Tensor:
        """Equal to Whisper's own feature extractor."""
        count, half = samples.shape[1] // WHISPER_HOP, WHISPER_N_FFT // 2
        padded = functional.pad(samples, (half, half), mode="reflect")
        hops = padded[:, : (count + 2) * WHISPER_HOP].reshape(-1, count + 2, WHISPER_HOP)
        frames = torch.cat([hops[:, :-2], hops[:, 1:-1], hops[:, 2:]], dim=2)[:, :, :WHISPER_N_FFT]
        level_db = self.spectrum(frames.reshape(-1, WHISPER_N_FFT))
        level_db = level_db.reshape(-1, count, level_db.shape[1]).transpose(1, 2)
        floor_db = level_db.amax(dim=(1, 2), keepdim=True) - WHISPER_RANGE_DB
        return torch.maximum(level_db, floor_db) / 40 + 1
