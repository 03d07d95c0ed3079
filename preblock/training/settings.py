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

from preblock.config import Config, flatten
from preblock.errors import PreblockError
from preblock.tasks.inference import build
from preblock.tasks.task import Task


def check(config: Config) -> None:
    if config["recalibrate"] and not config["init_from"]:
        raise PreblockError("recalibrate=true needs a model; add init_from=...")
    lowest = {"seed": 0, "trainer.max_epochs": 1, "batch_size": 1, "model.clips": 1}
    values = flatten(config)
    for key, low in lowest.items():
        if type(values[key]) is not int or not low <= values[key] < 2**32:
            raise PreblockError(f"{key} is {values[key]}; it must be a whole number from {low} up")


def task_class(config: Config) -> type[Task]:
    return get_class(config["task"]["_target_"])


def build_task(config: Config, network: nn.Module) -> Any:
    shared = {name: build(config[name]) for name in task_class(config).shared_settings}
    plain = {name: config[name] for name in task_class(config).plain_settings}
    return build(config["task"], _partial_=True)(network=network, **shared, **plain)


def default_config() -> Config:
    """The baseline experiment, for code that runs outside a Hydra job."""
    with initialize_config_module("preblock.conf", version_base="1.3"):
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
    parts = [config["name"], corpus_name, config["pairing"], config["split"]["name"]]
    return "-".join([*parts, f"seed{config['seed']}"])


def code_version() -> str:
    """The release, and the commit where the code is a git checkout."""
    version, checkout = metadata.version("preblock"), Path(__file__).parents[2]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return version
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--exclude=*"]
    commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    return f"{version}+{commit}" if commit else version
