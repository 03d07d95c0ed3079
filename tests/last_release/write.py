"""Writes files.tar.xz: what a user of commit 07d0898 would have stored, from simulated speech.

Run it with the Python 3.11 of a checkout of that commit. It does not run on today's code.
"""

# ruff: noqa: I001

import contextlib
import io
import json
import os
import shutil
import socket
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

ARCHIVE = Path(__file__).absolute().with_name("files.tar.xz")
CORPUS = ["corpus.episodes=12", "corpus.clips_per_episode=6"]
SMALL_MEL = [f"model.front_end.{each}" for each in ("n_fft=256", "hop_samples=128", "bands=16")]
WHISPER = ["front_end.hub_id=whisper", "front_end.layers=[1,2]"]
PROBE = [*WHISPER, "network.size=16"]
CAUSAL = ["model.front_end.bands=8", "model.network.narrow=4", "model.network.wide=4"]
CNN = [*SMALL_MEL, "model.network.widths=[[4],[4]]"]
SETTINGS = {
    "baseline": [*CORPUS, *CNN, "optimizer.lr=0.01", "trainer.max_epochs=6"],
    "gru": [*CORPUS, *SMALL_MEL, "model.network.encoder.widths=[[4],[4]]"],
    "accurate": [*CORPUS, *(f"model.{each}" for each in PROBE), "robustness_clips=4"],
    "stream": [*CORPUS, *CAUSAL, *(f"teacher.model.{each}" for each in PROBE)],
    "prosody_probe": CORPUS,
    "onset": ["corpus.episodes=12", "corpus.clips_per_episode=4", *CAUSAL],
    "assess": ["corpus.root=rated", "~corpus@reference", *(f"model.{each}" for each in WHISPER)],
}
SETTINGS["gru"].append("model.network.hidden_size=4")
SETTINGS["stream"].append("robustness_clips=4")
SETTINGS["assess"].append("task.penalty=1")


def write_whisper():
    import torch
    import transformers

    torch.manual_seed(0)
    tokens = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 0)
    sizes = dict.fromkeys(("d_model", "encoder_ffn_dim", "decoder_ffn_dim", "vocab_size"), 8)
    heads = dict.fromkeys(("encoder_attention_heads", "decoder_attention_heads"), 2)
    layers = {"encoder_layers": 2, "decoder_layers": 0}
    positions = {"max_source_positions": 200, "max_target_positions": 1}
    config = transformers.WhisperConfig(init_std=0.3, **tokens | sizes | heads | layers | positions)
    transformers.AutoModel.from_config(config).save_pretrained("whisper")


def write_rated(files):
    """Simulated clips in speechocean762's layout, with ratings that mean nothing."""
    from preblock.files import write_text

    Path("rated/WAVE").mkdir(parents=True)
    scores, lists = {}, defaultdict(str)
    for number, file in enumerate(files):
        speaker, rating = number // 3, 3 + 3 * (number % 3)
        part = "test" if speaker < 3 else "train"
        word = {"text": "WE", "accuracy": rating, "phones": ["W", "IY0"]}
        word["phones-accuracy"] = [2, rating / 5]
        scores[number] = {"accuracy": 12 - rating, "fluency": rating, "words": [word]}
        lists[f"{part}/utt2spk"] += f"{number} {speaker}\n"
        lists[f"{part}/text"] += f"{number} WE\n"
        lists[f"{part}/wav.scp"] += f"{number} WAVE/{number}.wav\n"
        shutil.copy(file, f"rated/WAVE/{number}.wav")
        lists["resource/text-phone"] += f"{number}.0 W_B IY0_E\n"
    for name, text in (lists | {"resource/scores.json": json.dumps(scores)}).items():
        write_text(Path("rated", name), text)


def write_speech(files):
    """Four seconds of a new speaker, and a corpus of excerpts from them."""
    import numpy as np

    from preblock import audio
    from preblock.files import write_csv

    speech = np.concatenate([audio.load(file) for file in files])[:64_000]
    speech = np.round(speech * 64) / 64  # few levels pack smaller
    audio.write_wav(Path("speech.wav"), [speech])
    for number in range(8):
        audio.write_wav(Path(f"clinic/{number}.wav"), [speech[2000 * number :][:48_000]])
    rows = [(f"{number}.wav", number // 2, number % 2) for number in range(8)]
    write_csv(Path("clinic/manifest.csv"), [("audio", "speaker", "event"), *rows])


def train(name):
    import hydra
    from omegaconf import OmegaConf

    from preblock.tracking import Store
    from preblock.training.experiment import run_experiment

    overrides = [f"experiment={name}", f"name={name}", "trainer.max_epochs=1", "batch_size=8"]
    with hydra.initialize_config_module("preblock.conf", version_base="1.3"):
        config = OmegaConf.to_container(
            hydra.compose("train", overrides + SETTINGS[name]), resolve=True
        )
    run_id = run_experiment(config).id
    return Store().find(run_id)


def main():
    import preblock
    from preblock import artifacts, bundled, reporting, shipping, transfer
    from preblock.apps.assess import assess_all
    from preblock.corpora import manifest, simulator

    clips = simulator.read(episodes=12, clips_per_episode=6).clips
    write_whisper()
    write_rated(clips["file"][:30])
    write_speech(simulator.read(episodes=1, clips_per_episode=2, seed=1).clips["file"])
    runs = {name: train(name) for name in SETTINGS}
    other = manifest.read("clinic")
    transfer.evaluate(runs["baseline"], other)
    shipping.export_model(runs["stream"].id, Path("shipped"), ["onnx"], "samples", False)
    reporting.write_report(runs.values(), Path("report.html"))
    with runs["assess"].artifact(artifacts.weights_name()) as path:
        bundled.RATER = Path(shutil.copy(path, "assess.npz"))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assess_all([Path("speech.wav")], "we", True)

    def decisions(name):
        model = preblock.load(runs[name].id)
        return {str(each.time_s): each.scores for each in model.scan("speech.wav")}

    answers = {
        "ids": {name: run.id for name, run in runs.items()},
        "decisions": {name: decisions(name) for name in ("baseline", "gru", "accurate", "stream")},
        "clinic": {
            name: transfer.score_utterances(artifacts.checkpoint(runs[name]), other)[
                "event_logit"
            ].tolist()
            for name in ("baseline", "prosody_probe")
        },
        "assessed": json.loads(printed.getvalue())[0],
    }
    Path("answers.json").write_text(json.dumps(answers, indent=1))
    shutil.rmtree("mlruns/locks")

    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for name in (
            "mlruns",
            "shipped",
            "whisper",
            "clinic",
            "assess.npz",
            "speech.wav",
            "answers.json",
        ):
            archive.add(name, filter=anonymous)


if __name__ == "__main__":
    socket.gethostname = lambda: "laptop"
    with tempfile.TemporaryDirectory(prefix="study") as folder, contextlib.chdir(folder):
        os.environ["PREBLOCK_CACHE"] = str(Path(folder, "cache"))
        main()
