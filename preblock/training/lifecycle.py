"""Start, reuse, resume and end a tracked run."""

import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from preblock.console import say
from preblock.data import splits
from preblock.data.module import CorpusDataModule
from preblock.errors import one_line
from preblock.files import digest, write_json, write_text
from preblock.training import artifacts
from preblock.training.config import Config, flatten
from preblock.training.store import FAILED, FINISHED, HOST, KILLED, RUNNING, Run, Store

SPLIT_FORMAT_VERSION = 2

Sweep = tuple[str, str] | None  # its id and name


def run_once(
    store: Store,
    key: str,
    config: Config,
    data: CorpusDataModule,
    sweep: Sweep,
    own_tags: Callable[[], dict[str, Any]],
    train: Callable[[Run, Path], None],
) -> Run:
    """`train` is given the run and a folder for its files. A reused run calls neither function."""
    tags = store.sweep_tags(*sweep) if sweep else {}
    with store.claim(key):
        if twin := _finished_twin(store, key, config, tags):
            return twin
        with _tracked(store, key, config, data, tags | own_tags()) as run:
            train(run, store.work_folder(key) / run.id)
    print(f"Run {run.id}. Open it with `preblock ui`.", flush=True)
    return run


def _finished_twin(store: Store, key: str, config: Config, sweep: dict[str, str]) -> Run | None:
    """A finished run with this key, if the user reuses runs or this sweep has just made it."""
    for run in store.search(FINISHED, key=key):
        if config["reuse"] or (sweep and run.tags.get("sweep") == sweep["sweep"]):
            say(f"Reusing {run.name} ({run.id})")
            return run
    return None


@contextmanager
def _tracked(
    store: Store, key: str, config: Config, data: CorpusDataModule, tags: dict[str, Any]
) -> Iterator[Run]:
    """A new run, or the unfinished one with this key. The caller holds the key's claim."""
    work = store.work_folder(key)
    run = next((run for run in store.search(key=key) if run.status != FINISHED), None)
    if run and config["resume"] is not False and (work / run.id).exists():
        say(f"Resuming {run.name}")
        run.set_status(RUNNING)
        run.set_tag("host", HOST)
    else:
        shutil.rmtree(work, ignore_errors=True)
        run = _start(store, key, config, data, tags)
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield run
    except BaseException as error:
        # Lightning turns both Ctrl-C and SIGTERM into SystemExit.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            run.set_status(KILLED)
            say(f"Stopped. Run the same command again to resume {run.name}.")
            raise KeyboardInterrupt from error
        run.set_tag("error", one_line(error)[:1000])
        run.set_status(FAILED)
        raise
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    run.set_status(FINISHED)
    shutil.rmtree(work)


def _start(
    store: Store, key: str, config: Config, data: CorpusDataModule, tags: dict[str, Any]
) -> Run:
    corpus, work = data.dataset.corpus, store.work_folder(key)
    folds = splits.described(data.dataset)
    tags = tags | {
        "experiment": config["name"],
        "corpus": corpus.name,
        "split": config["split"]["name"],
        "seed": config["seed"],
        "simulated": corpus.simulated,
        "code_version": _code_version(),
        "data_fingerprint": data.content_fingerprint,
        "split_fingerprint": digest(folds),
        "key": key,
        "work": work,
    }
    parts = (tags[each] for each in ("experiment", "corpus", "pairing", "split"))
    name = "-".join([*filter(None, parts), f"seed{config['seed']}"])
    run = store.start(name, tags, flatten(config))
    say(f"Training {run.name}")
    files = work / run.id
    write_text(
        files / artifacts.CONFIG, yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    )
    write_json(files / artifacts.SPLIT, {"format_version": SPLIT_FORMAT_VERSION, "folds": folds})
    run.log_folder(files)
    return run


def _code_version() -> str:
    """The release, and the commit where the code is a git checkout."""
    version, checkout = metadata.version("preblock"), Path(__file__).parents[2]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return version
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--exclude=*"]
    commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    return f"{version}+{commit}" if commit else version
