"""`init_from`: start from a run's or a bundled model's weights, without testing on its clips."""

from dataclasses import dataclass, replace

from preblock.console import say
from preblock.data.examples import Examples
from preblock.data.splits import Fold
from preblock.errors import PreblockError
from preblock.inference import bundled
from preblock.tasks.checkpoint import Checkpoint
from preblock.training import artifacts
from preblock.training.config import Config
from preblock.training.store import Store


@dataclass(frozen=True)
class Start:
    reference: str  # a bundled model's name, or a run's id

    @classmethod
    def find(cls, reference: str) -> Start:
        return cls(reference if reference in bundled.NAMES else Store().find(reference).id)

    def checkpoints(self, config: Config, fold: Fold) -> dict[str, Checkpoint]:
        """For the "network" and, where the bundled one fits, for its "teacher"."""
        if self.reference in bundled.NAMES:
            found = {"network": Checkpoint.load(bundled.checkpoint_path(self.reference))}
            if "teacher" in config:
                teacher = Checkpoint.load(bundled.checkpoint_path(bundled.RECORDINGS))
                found |= {"teacher": teacher} if _fits(teacher, config["teacher"]) else {}
        else:
            found = {"network": artifacts.checkpoint(Store().find(self.reference), fold.name)}
        if not _fits(found["network"], config):
            raise PreblockError(
                f"init_from: {self.reference} is another kind of model; name its experiment too"
            )
        return found

    def without_leaks(self, config: Config, examples: Examples) -> Examples:
        """A bundled model's split cannot be repeated, so what it heard moves to training."""
        folds, groups = [], examples.clips["group"]
        for fold in examples.folds:
            heard = self.checkpoints(config, fold)["network"].lineage.has_heard(examples.clips)
            familiar = set(examples.clips["episode"][groups.isin(groups[heard])])
            moved = sorted(familiar.intersection(fold.val + fold.test))
            val, test = ([e for e in part if e not in familiar] for part in (fold.val, fold.test))
            if moved and (self.reference not in bundled.NAMES or examples.rows(test).empty):
                remedy = "add other episodes, or train without init_from"
                if self.reference not in bundled.NAMES:
                    remedy = "use the split and split.seed that it used"
                raise PreblockError(
                    f"init_from: {self.reference} trained on {len(moved)} of this run's "
                    f"validation and test episodes; {remedy}"
                )
            if moved:
                say(f"{self.reference} has heard {len(moved)} held-out episodes; they now train")
            folds.append(Fold(fold.name, sorted(fold.train + moved), val, test))
        return replace(examples, folds=folds)


def _fits(checkpoint: Checkpoint, config: Config) -> bool:
    return all(checkpoint.model[part] == config["model"][part] for part in ("front_end", "network"))
