"""Frozen encoders from the Hugging Face hub."""

import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import melscale_fbanks

from preblock.audio import SAMPLE_RATE_HZ, SPEECH_RMS
from preblock.errors import PreblockError
from preblock.inference import hub
from preblock.inference.chunking import framewise
from preblock.models.spectrum import MelDecibels

WHISPER_N_FFT, WHISPER_HOP, WHISPER_RANGE_DB = 400, 160, 80
WAV2VEC2_OVERHANG = 40  # samples; its frames are 25 ms wide and 20 ms apart
JOINED_FRAMES = 3


def quiet_transformers() -> Any:
    logging.getLogger("torch.utils._pytree").setLevel(logging.ERROR)  # notes on others' imports
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def from_hub(hub_id: str) -> Any:
    """A hub id or a local folder, as float32 whatever type it is stored in."""
    model = hub.load(quiet_transformers().AutoModel, hub_id, dtype=torch.float32)
    return model.eval().requires_grad_(False)


class Wav2vec2Mean(nn.Module):
    """(clips, samples) -> the mean over time of wav2vec 2.0's last layer."""

    cache_dtype = torch.float16

    def __init__(self, hub_id: str) -> None:
        super().__init__()
        self.encoder = from_hub(hub_id)

    def forward(self, samples: Tensor) -> Tensor:
        return self.encoder(_standardised(samples)).last_hidden_state.mean(dim=1)


class Wav2vec2Frames(nn.Module):
    """(1, samples) -> (1, frames, width) at one layer; 0 is the convolutional features."""

    cache_dtype = torch.float16

    def __init__(self, hub_id: str, layer: int | None = None) -> None:
        """With no `layer`, (1, frames, layers, width) for all of the transformer's."""
        super().__init__()
        self.model, self.layer = from_hub(hub_id), layer
        depth = self.model.config.num_hidden_layers
        if not hasattr(self.model, "feature_projection") or layer not in (None, *range(depth + 1)):
            raise PreblockError(f"{hub_id} is not a wav2vec 2.0 model with a layer {layer}")
        del self.model.encoder.layers[depth if layer is None else layer :]

    def forward(self, samples: Tensor) -> Tensor:
        def encode(piece: np.ndarray) -> np.ndarray:
            return self._encode(samples.new_tensor(piece)[None])[0].cpu().numpy()

        whole = _standardised(samples)[0].cpu().numpy()
        return torch.from_numpy(framewise(whole, encode, longest_s=20, context_s=2))[None]

    def _encode(self, samples: Tensor) -> Tensor:
        samples = functional.pad(samples, (WAV2VEC2_OVERHANG, WAV2VEC2_OVERHANG))
        if self.layer == 0:
            frames = self.model.feature_extractor(samples).transpose(1, 2)
            return self.model.feature_projection.layer_norm(frames)
        if self.layer:
            return self.model(samples).last_hidden_state
        return torch.stack(self.model(samples, output_hidden_states=True).hidden_states[1:], dim=2)


class Wav2vec2LayerMeans(Wav2vec2Frames):
    """(1, samples) -> (1, layers, width)."""

    def forward(self, samples: Tensor) -> Tensor:
        return super().forward(samples).mean(dim=1)


def _standardised(samples: Tensor) -> Tensor:
    """Zero mean and unit variance, as wav2vec 2.0's own feature extractor gives it."""
    return functional.layer_norm(samples, samples.shape[1:], eps=1e-7)


class WhisperLogMel(nn.Module):
    """(clips, samples) -> (clips, bands, frames), equal to Whisper's own feature extractor."""

    cache_dtype = torch.float16

    def __init__(self, bands: int) -> None:
        super().__init__()
        filters = melscale_fbanks(
            WHISPER_N_FFT // 2 + 1, 0, SAMPLE_RATE_HZ / 2, bands, SAMPLE_RATE_HZ, "slaney", "slaney"
        )
        self.spectrum = MelDecibels(torch.hann_window(WHISPER_N_FFT), filters, floor_power=1e-10)

    def forward(self, samples: Tensor) -> Tensor:
        count, half = samples.shape[1] // WHISPER_HOP, WHISPER_N_FFT // 2
        padded = functional.pad(samples, (half, half), mode="reflect")
        hops = padded[:, : (count + 2) * WHISPER_HOP].reshape(-1, count + 2, WHISPER_HOP)
        frames = torch.cat([hops[:, :-2], hops[:, 1:-1], hops[:, 2:]], dim=2)[:, :, :WHISPER_N_FFT]
        level_db = self.spectrum(frames.reshape(-1, WHISPER_N_FFT))
        level_db = level_db.reshape(-1, count, level_db.shape[1]).transpose(1, 2)
        floor_db = level_db.amax(dim=(1, 2), keepdim=True) - WHISPER_RANGE_DB
        return torch.maximum(level_db, floor_db) / 40 + 1


class WhisperEncoder(nn.Module):
    """(clips, samples) -> (clips, a frame every 20 ms, width of `layers` together).

    Whisper hears the samples as they are, without padding to 30 s.
    """

    cache_dtype = torch.float16

    def __init__(self, hub_id: str, layers: list[int] | None = None) -> None:
        """By default, the last layer."""
        super().__init__()
        model = from_hub(hub_id)
        if model.config.model_type != "whisper":
            raise PreblockError(f"{hub_id} is not a Whisper model")
        self.encoder, self.layers = model.encoder, layers or [model.config.encoder_layers]
        if max(self.layers) > model.config.encoder_layers:
            raise PreblockError(f"{hub_id} is not a Whisper model with {max(self.layers)} layers")
        del self.encoder.layers[max(self.layers) :]
        self.width = model.config.d_model * len(self.layers)
        self.log_mel = WhisperLogMel(model.config.num_mel_bins)

    def forward(self, samples: Tensor) -> Tensor:
        return self.encode(self.log_mel(samples))

    def encode(self, mel: Tensor, present: Tensor | None = None) -> Tensor:
        """`present` is (clips, mel frames); frames where it is false change no other frame."""
        encoder, mask = self.encoder, None
        frames = functional.gelu(encoder.conv1(mel))
        if present is not None:
            frames = frames * present[:, None]
            mask = torch.where(present[:, None, None, ::2], 0, -torch.inf).to(frames.dtype)
        frames = functional.gelu(encoder.conv2(frames))
        frames = frames.transpose(1, 2) + encoder.embed_positions.weight[: frames.shape[2]]
        kept = []
        for number, layer in enumerate(encoder.layers, start=1):
            frames = layer(frames, mask)
            if number in self.layers:
                kept.append(functional.layer_norm(frames, frames.shape[2:]))
        return torch.cat(kept, dim=2)


class WhisperFrames(WhisperEncoder):
    """(clips, samples) -> (clips, width, a frame every 60 ms), heard at one level of loudness."""

    def forward(self, samples: Tensor) -> Tensor:
        rms = samples.square().mean(dim=1, keepdim=True).sqrt()
        frames = super().forward(samples * SPEECH_RMS / rms.clamp(min=1e-5))
        return functional.avg_pool1d(frames.transpose(1, 2), JOINED_FRAMES)
