"""Run one experiment from start to end."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from preblock.console import say
from preblock.corpora import speechocean762
from preblock.corpora.audit import count_audio
from preblock.data.examples import Examples, prepare
from preblock.errors import PreblockError
from preblock.labels import HEADS, UPCOMING
from preblock.tasks.fitting import launched_rank
from preblock.tasks.hardware import best_device
from preblock.tasks.inference import build, model_windows
from preblock.training import artifacts, settings
from preblock.training.config import Config, run_key
from preblock.training.folds import FoldTrainer
from preblock.training.lifecycle import Sweep, run_once
from preblock.training.record import record
from preblock.training.starting import Start
from preblock.training.store import FINISHED, Run, Store


def run_experiment(config: Config, sweep: Sweep = None) -> Run | None:
    """Train and evaluate. A rank other than 0 returns no run."""
    if not isinstance(config["resume"], bool):
        config = _config_to_resume(str(config["resume"]))
    settings.check(config)
    config = settings.with_absolute_roots(config)
    if settings.is_on_utterances(config):
        from preblock.training.utterances import run_utterances

        return run_utterances(config, sweep)
    examples = load_examples(config)
    if config["init_from"]:
        start = Start.find(str(config["init_from"]))
        config = config | {"init_from": start.reference}
        examples = start.without_leaks(config, examples)
    examples.require_both_classes([*HEADS, _target(config)])
    if config.get("read_speech"):
        config = config | {
            "read_speech": str(speechocean762.read_unrated(config["read_speech"], "train").root)
        }
    store = Store(create=True)
    if launched_rank():
        _follow(store, config, examples)
        return None
    return _lead(store, config, examples, sweep)


def load_examples(config: Config) -> Examples:
    split = settings.splitter(config)
    examples = prepare(build(config["corpus"]), config["pairing"], split, config["shuffle_labels"])
    counts = count_audio(examples.clips)
    lacking = "".join(
        f", {counts[name]:,} {name}" for name in counts if name != "ok" and counts[name]
    )
    say(f"{examples.corpus.name}: {counts['ok']:,} clips with audio{lacking}")
    return examples


def _lead(store: Store, config: Config, examples: Examples, sweep: Sweep) -> Run:
    baseline = cache(partial(_baseline, store, config, examples, sweep))

    def tags() -> dict[str, str]:
        return {"baseline_run": found.id} if (found := baseline()) else {}

    def train(run: Run, work: Path) -> None:
        trainer = _trainer(store, config, examples, baseline(), run.log_metrics)
        record(run, trainer, *trainer.run(), work / run.id)

    return run_once(store, config, examples, sweep, tags, train)


def _follow(store: Store, config: Config, examples: Examples) -> None:
    """Under torchrun or Slurm, the other ranks join each fit and leave the rest to rank 0."""
    trainer = _trainer(store, config, examples, _baseline(store, config, examples, None), print)
    for fold in examples.folds:
        trainer.fit(fold)
    if len(examples.folds) > 1:
        trainer.fit_on_all()


def _trainer(
    store: Store, config: Config, examples: Examples, baseline: Run | None, log: Callable[..., None]
) -> FoldTrainer:
    windows = model_windows(
        examples, config["model"], best_device(config["trainer"]["accelerator"])
    )
    work = store.work_folder(run_key(config, examples.fingerprint))
    start = Start(config["init_from"]) if config["init_from"] and not baseline else None
    return FoldTrainer(config, examples, windows, work, log, baseline, start)


def _baseline(store: Store, config: Config, examples: Examples, sweep: Sweep) -> Run | None:
    if config["recalibrate"] or not settings.task_class(config).needs_baseline:
        return None
    baseline = settings.baseline_of(config)
    if launched_rank() is None:
        return _lead(store, baseline, examples, sweep)
    if found := store.search(FINISHED, key=run_key(baseline, examples.fingerprint)):
        return found[0]
    raise PreblockError("with several launched ranks, train experiment=baseline first")


def _target(config: Config) -> str:
    target, known = config["task"].get("target", "preblock"), ("preblock", *UPCOMING)
    if target not in known:
        raise PreblockError(f"task.target is {target}; choose one of {', '.join(known)}")
    return target


def _config_to_resume(reference: str) -> Config:
    run = Store().find(reference, finished=False)
    if run.status == FINISHED:
        raise PreblockError(f"run {run.name} has finished; use init_from to train it further")
    return artifacts.config(run) | {"resume": True}
