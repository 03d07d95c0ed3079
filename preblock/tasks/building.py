"""From a config to the object that it names, and what a stored config may name."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pkgutil import resolve_name
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import UNSAFE_DISABLE_EXECUTION_CHECKS, instantiate
from torch import nn

from preblock.errors import PreblockError, one_line


def build(spec: Any, **arguments: Any) -> Any:
    """A user's own config may name anything. One from a file passes `require_safe` first."""
    if spec.get("_partial_"):
        return factory(spec)
    try:
        return instantiate(
            spec,
            _convert_="all",
            _execution_whitelist_=UNSAFE_DISABLE_EXECUTION_CHECKS,
            **arguments,
        )
    except InstantiationException as error:
        if isinstance(error.__cause__, PreblockError | OSError):
            raise error.__cause__ from None
        raise PreblockError(one_line(error)) from error


def factory(spec: dict[str, Any]) -> Callable[..., Any]:
    """As Hydra's `_partial_`, whose own result does not pickle and so reaches no other process."""
    arguments = {key: spec[key] for key in spec if key not in ("_target_", "_partial_")}
    return partial(target(spec), **build(arguments))


def target(spec: dict[str, Any]) -> Any:
    try:
        return resolve_name(spec["_target_"])
    except (ImportError, AttributeError, ValueError) as error:
        raise PreblockError(f"cannot import {spec['_target_']}: {one_line(error)}") from error


def require_safe(config: Any, source: str, trusted: Collection[str] = ()) -> None:
    """Someone else's file must not call code of its choice, or read our environment."""
    for key, value in settings_in(config):
        if "${" in f"{key}{value}":
            raise PreblockError(f"{source} is refused: its setting {key} is an interpolation")
        if key == "_target_" and value not in trusted and not _is_module(value):
            raise PreblockError(f"{source} is refused: it names {value}, which is no nn.Module")


def settings_in(config: Any, key: object = "") -> Iterator[tuple[object, object]]:
    """Each plain value at any depth, with the key that it stands under."""
    if isinstance(config, dict):
        for name, value in config.items():
            yield from settings_in(value, name)
    elif isinstance(config, list | tuple):
        for value in config:
            yield from settings_in(value, key)
    else:
        yield key, config


def _is_module(name: object) -> bool:
    if not isinstance(name, str) or "__" in name:  # importing a __main__ would run it
        return False
    return isinstance(found := target({"_target_": name}), type) and issubclass(found, nn.Module)
