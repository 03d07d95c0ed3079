"""What a composed config means: its checks, its task and its DataModule."""

from dataclasses import fields
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

from preblock.data.extra_sound import READERS
from preblock.data.module import CorpusDataModule
from preblock.errors import PreblockError
from preblock.inference import bundled
from preblock.tasks.building import build, factory, require_safe, settings_in, target
from preblock.tasks.task import Task
from preblock.training import artifacts
from preblock.training.config import CONTROLS, DATA, Config, flatten
from preblock.training.store import FINISHED, Run, Store

CONF = resources.files("preblock.conf")
FOR_EVERY_TASK = (*CONTROLS, "name", "small", "task", "corpus", "split", "trainer.accelerator")
MAY_BE_NULL = ("clips_per_speaker", "task.windows_per_epoch", "task.test_windows")
COUNTS = (
    "trainer.max_epochs",
    "batch_size",
    "model.clips",
    "task.validate_every_steps",
    "task.words",
)
LOWEST = {"seed": 0} | dict.fromkeys((*COUNTS, *MAY_BE_NULL), 1)


def checked(config: Config) -> Config:
    """The config to run and store: one that finds its data and its start from any folder."""
    if not isinstance(config["resume"], bool):
        config = _to_resume(config)
    if config["recalibrate"] and not config["init_from"]:
        raise PreblockError("recalibrate=true needs a model; add init_from=...")
    if config.get("small") is False:
        raise PreblockError(f"experiment={config['name']} has no small preset; leave preset out")
    values = flatten(config)
    for key, low in LOWEST.items():
        value = values.get(key, low)
        is_whole = type(value) is int and low <= value < 2**32
        if not is_whole and not (value is None and key in MAY_BE_NULL):
            raise PreblockError(f"{key} is {value}; it must be a whole number from {low} up")
    config = _without_unused(config)
    for key in DATA:
        if root := (config.get(key) or {}).get("root"):
            config[key] = config[key] | {"root": _absolute(root)}
    for key in filter(config.get, READERS):
        config[key] = _absolute(config[key])
    if config["init_from"] and config["init_from"] not in bundled.NAMES:
        config["init_from"] = Store().find(str(config["init_from"])).id
    return config


def build_task(config: Config) -> Task:
    shared = config | {
        "trainer_options": config["trainer"],
        "accelerator": config["trainer"]["accelerator"],
    }
    arguments = {
        name: build(value) if isinstance(value, dict) and "_target_" in value else value
        for name, value in shared.items()
        if name in _arguments(config) and name not in config["task"]
    }
    try:
        return factory(config["task"])(**arguments)
    except TypeError as error:
        raise PreblockError(f"the task does not fit its settings: {error}") from error


def build_data(config: Config, task: Task) -> CorpusDataModule:
    readers = {}
    for key in filter(config.get, DATA):
        spec, layout = config[key], "textgrids" if key == "reference" else task.layout
        readers[key] = partial(build, spec | {"layout": layout} if _is_open(spec) else spec)
    split = build({key: value for key, value in config["split"].items() if key != "name"})
    shared = {key: config.get(key) for key in ("batch_size", "seed", "clips_per_speaker")}
    return factory(config["data"])(task=task, split=split, **readers, **shared)


def uses(config: Config, key: str) -> bool:
    """Whether the setting, such as `optimizer.lr`, has any effect on this config's task."""
    group = key.partition(".")[0]
    own = (*_arguments(config), *target(config["task"]).data_settings)
    name = "trainer_options" if group == "trainer" else group
    return name in own or group in FOR_EVERY_TASK or key in FOR_EVERY_TASK


def stored_config(run: Run, own: Config | None = None) -> Config:
    """A run's config, if it names only our code, networks, and what the user's `own` names."""
    return _checked_safe(artifacts.config(run), run, own)


def stored_corpus(run: Run) -> Config:
    """Its corpus alone, which can be read even if its task is no longer in the package."""
    return _checked_safe(artifacts.config(run)["corpus"], run, None)


def _checked_safe(config: Config, run: Run, own: Config | None) -> Config:
    ours = [yaml.safe_load(path.read_bytes()) for path in Path(str(CONF)).rglob("*.yaml")]
    trusted = [str(value) for key, value in settings_in([ours, own]) if key == "_target_"]
    require_safe(config, f"the config of {run.name}", trusted)
    return config


def default_config() -> Config:
    """The baseline experiment, for code that runs outside a Hydra job."""
    with initialize_config_module("preblock.conf"):
        composed = compose("train", ["name=baseline"])
        return cast(Config, OmegaConf.to_container(composed, resolve=True))


def _arguments(config: Config) -> list[str]:
    if not issubclass(task := target(config["task"]), Task):
        raise PreblockError(f"{config['task']['_target_']} is not a subclass of Task")
    return [each.name for each in fields(task) if each.init]


def _without_unused(config: Config) -> Config:
    """A setting that the task never reads must be as it is by default."""
    idle = _group("train") | {"optimizer": _group("optimizer/adamw")}
    idle |= {"augment": _group("augment/none"), "trainer": _group("trainer/default")}
    defaults = flatten(idle)
    unused = [k for k, v in flatten(config).items() if v != defaults.get(k) and not uses(config, k)]
    if unused and not config["allow_unused"]:
        key = "augment" if unused[0].startswith("augment.") else unused[0]
        remedies = {"augment": "add augment=none", "test_corpus": "use `preblock evaluate`"}
        remedy = remedies.get(key.partition(".")[0], "leave it out")
        name = key.removesuffix("._target_")
        raise PreblockError(f"{name} would do nothing in experiment={config['name']}; {remedy}")
    reset = {group: idle.get(group) for group in {key.partition(".")[0] for key in unused}}
    if "trainer" in reset:
        reset["trainer"] = idle["trainer"] | {"accelerator": config["trainer"]["accelerator"]}
    return config | reset


def _to_resume(config: Config) -> Config:
    run = Store().find(str(config["resume"]), finished=False)
    if run.status == FINISHED:
        raise PreblockError(f"run {run.name} has finished; use init_from to train it further")
    controls = {key: config[key] for key in CONTROLS} | {"resume": True, "allow_unused": True}
    return stored_config(run, config) | controls


def _group(name: str) -> Config:
    return yaml.safe_load(CONF.joinpath(f"{name}.yaml").read_bytes())


def _is_open(corpus: Config) -> bool:
    """Whether the corpus leaves its layout to the task, as the simulator may."""
    return corpus.get("layout", "") is None


def _absolute(path: Any) -> str:
    return str(Path(str(path)).expanduser().absolute())
