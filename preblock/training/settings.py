"""What a composed config means: its checks, its task and its baseline."""

import shutil
import subprocess
from importlib import metadata, resources
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_module
from hydra.utils import get_class
from omegaconf import OmegaConf
from torch import nn

from preblock.errors import PreblockError
from preblock.protocols.protocol import Protocol
from preblock.tasks.inference import build
from preblock.tasks.task import Task
from preblock.training.config import DATA, Config, flatten

CLIPS_ONLY = ("init_from", "recalibrate", "shuffle_labels")
UTTERANCES_ONLY = ("test_corpus", "reference", "clips_per_speaker")
MAY_BE_NULL = ("clips_per_speaker", "task.windows_per_epoch", "task.test_windows")
COUNTS = (
    "trainer.max_epochs",
    "batch_size",
    "model.clips",
    "task.validate_every_steps",
    "task.words",
)
LOWEST = {"seed": 0} | dict.fromkeys((*COUNTS, *MAY_BE_NULL), 1)


def check(config: Config) -> None:
    if config["recalibrate"] and not config["init_from"]:
        raise PreblockError("recalibrate=true needs a model; add init_from=...")
    if config.get("small") is False:
        raise PreblockError(f"experiment={config['name']} has no small preset; leave preset out")
    values, on_utterances = flatten(config), is_on_utterances(config)
    for key in CLIPS_ONLY if on_utterances else UTTERANCES_ONLY:
        if config.get(key):
            remedy = "; use `preblock evaluate`" if key == "test_corpus" else ""
            raise PreblockError(f"experiment={config['name']} does not take {key}{remedy}")
    for key, low in LOWEST.items():
        value = values.get(key, low)
        if not (value is None and key in MAY_BE_NULL) and not (
            type(value) is int and low <= value < 2**32
        ):
            raise PreblockError(f"{key} is {value}; it must be a whole number from {low} up")


def is_on_utterances(config: Config) -> bool:
    return issubclass(task_class(config), Protocol)


def pairing(config: Config) -> str | None:
    return None if is_on_utterances(config) else config["pairing"]


def splitter(config: Config) -> Any:
    return build({key: value for key, value in config["split"].items() if key != "name"})


def with_absolute_roots(config: Config) -> Config:
    """So that a stored config finds its data from any folder."""
    given = [key for key in DATA if (config.get(key) or {}).get("root")]
    roots = {key: str(Path(str(config[key]["root"])).expanduser().absolute()) for key in given}
    return config | {key: config[key] | {"root": root} for key, root in roots.items()}


def task_class(config: Config) -> type[Task]:
    return get_class(config["task"]["_target_"])


def build_task(config: Config, network: nn.Module) -> Any:
    shared = {name: build(config[name]) for name in task_class(config).shared_settings}
    plain = {name: config[name] for name in task_class(config).plain_settings}
    return build(config["task"], _partial_=True)(network=network, **shared, **plain)


def default_config() -> Config:
    """The baseline experiment, for code that runs outside a Hydra job."""
    with initialize_config_module("preblock.conf"):
        return cast(
            Config, OmegaConf.to_container(compose("train", ["name=baseline"]), resolve=True)
        )


def baseline_of(config: Config) -> Config:
    """The same data, split, seed and training settings, with the baseline's model and task."""

    def group(name: str) -> Config:
        return yaml.safe_load(resources.files("preblock.conf").joinpath(name).read_bytes())

    model, task = group("model/cnn.yaml"), group("task/two_head.yaml")
    network = config["model"]["network"]
    model |= {"front_end": config["model"]["front_end"], "network": network.get("encoder", network)}
    task["preblock_weight"] = config["task"]["preblock_weight"]
    return config | {"name": "baseline", "model": model, "task": task, "reuse": True}


def run_name(config: Config, corpus_name: str) -> str:
    parts = [config["name"], corpus_name, pairing(config), config["split"]["name"]]
    return "-".join([*filter(None, parts), f"seed{config['seed']}"])


def code_version() -> str:
    """The release, and the commit where the code is a git checkout."""
    version, checkout = metadata.version("preblock"), Path(__file__).parents[2]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return version
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--exclude=*"]
    commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    return f"{version}+{commit}" if commit else version
