"""A resolved Hydra config, as plain types, and what identifies it."""

from typing import Any

from preblock.files import digest

Config = dict[str, Any]

CONTROLS = ("resume", "reuse", "allow_unused", "data")  # how to run, not what
DATA = ("corpus", "test_corpus", "reference")  # known by their fingerprint
RUN_ID_FILE = "run_id"  # in each sweep job's folder
INTERRUPTED = 130  # the exit status of a stopped run


def recipe(config: Config) -> Config:
    """The settings that tell one way of training from another on the same data and split."""
    return {key: config[key] for key in config if key not in (*CONTROLS, *DATA, "split", "seed")}


def run_key(config: Config, data_fingerprint: str) -> str:
    """Equal for runs that would give the same result, wherever their corpus lies."""
    return digest([recipe(config), config["split"], config["seed"], data_fingerprint])


def flatten(config: Config, prefix: str = "") -> Config:
    flat: Config = {}
    for name, value in config.items():
        flat |= (
            flatten(value, f"{prefix}{name}.")
            if isinstance(value, dict)
            else {prefix + name: value}
        )
    return flat
