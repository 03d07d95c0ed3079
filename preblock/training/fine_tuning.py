"""`init_from`: start from a stored model's weights, and test on nothing that it has heard."""

from dataclasses import replace

from preblock.console import say
from preblock.data.dataset import Dataset
from preblock.data.lineage import Lineage
from preblock.errors import PreblockError
from preblock.inference import bundled
from preblock.tasks.checkpoint import Checkpoint
from preblock.training import artifacts
from preblock.training.config import Config
from preblock.training.store import Store


def starting_checkpoint(config: Config, fold: str) -> Checkpoint:
    if (reference := config["init_from"]) in bundled.NAMES:
        found = Checkpoint.load(bundled.checkpoint_path(reference))
    else:
        found = artifacts.checkpoint(Store().find(reference), fold)
    if not found.fits(config["model"]):
        raise PreblockError(
            f"init_from: {reference} is another kind of model; name its experiment too"
        )
    return found


def without_leaks(config: Config, dataset: Dataset) -> Dataset:
    """A bundled model's split cannot be repeated, so what it has heard moves to training."""
    reference, groups, folds = config["init_from"], dataset.all_clips["group"], {}
    for fold, parts in dataset.folds.items():
        lineage, train = starting_checkpoint(config, fold).lineage, dataset.of_fold(fold, "train")
        # The paper's kind of split trains on some test speakers anyway, and says so.
        is_new = ~Lineage.of(train).has_heard(dataset)
        leaks = lineage.shares_sound(dataset) | (lineage.has_heard(dataset) & is_new)
        leaked = dataset.where(parts.isin(["val", "test"])).where(leaks)
        folds[fold] = parts.mask(groups.isin(leaked.clips["group"]) & parts.notna(), "train")
        if not leaked:
            continue
        is_bundled = reference in bundled.NAMES
        heard = f"{reference} has heard the sound or the speakers of {len(leaked):,} held-out clips"
        if not is_bundled or not dataset.where(folds[fold] == "test"):
            remedy = (
                "add other speakers" if is_bundled else "use its split and split.seed, or others"
            )
            raise PreblockError(f"init_from: {heard}; {remedy}")
        say(f"{heard}; they now train")
    return replace(dataset, folds=folds)
