"""Read a corpus by the name of its config, for commands that do not go through Hydra."""

import pkgutil
from importlib import resources
from pathlib import Path

import yaml

from preblock.corpora.corpus import Corpus
from preblock.errors import PreblockError


def read_corpus(name: str, root: Path | None, min_votes: int | None = None) -> Corpus:
    configs = resources.files("preblock.conf").joinpath("corpus")
    known = {each.name.removesuffix(".yaml"): each for each in configs.iterdir()}
    if Path(name).suffix == ".yaml" and Path(name).is_file():
        known[name] = Path(name)
    if name not in known:
        raise PreblockError(f"no corpus {name!r}; choose from {', '.join(sorted(known))}")
    options = yaml.safe_load(known[name].read_bytes())
    if not isinstance(options, dict) or "_target_" not in options:
        raise PreblockError(f"{name}: a corpus's YAML needs a _target_ that names its reader")
    if root is None and options.get("root") == "???":
        raise PreblockError(f"give the folder that holds {name}")
    if min_votes is not None:
        if "min_votes" not in options:
            raise PreblockError(f"{name} has no votes to count; leave out --min-votes")
        options["min_votes"] = min_votes
    try:
        read = pkgutil.resolve_name(options.pop("_target_"))
    except (ImportError, AttributeError, ValueError) as error:
        raise PreblockError(f"{name}: cannot import its reader: {error}") from error
    return read(**options | ({"root": root} if root else {}))
