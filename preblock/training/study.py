"""`preblock study`: a recipe's sweeps, then their report."""

import subprocess
import sys
from collections.abc import Sequence
from datetime import datetime
from importlib import resources
from pathlib import Path
from typing import Any

import yaml

from preblock.console import say
from preblock.errors import PreblockError, one_line
from preblock.report import study_page
from preblock.training.config import INTERRUPTED, RUN_ID_FILE
from preblock.training.reporting import write_report
from preblock.training.store import Store


def run_study(name: str, overrides: Sequence[str], out: Path | None, force: bool = False) -> Path:
    """Finished runs are reused. The report covers what finished, even if some runs failed."""
    recipe = load_recipe(name)
    out = out or Path("results", Path(name).stem, "report.html")
    study_page.output(out, force).check()
    headings: dict[str, str] = {}  # by run id
    failed = 0
    for number, sweep in enumerate(recipe["sweeps"], start=1):
        say(f"\nSweep {number} of {len(recipe['sweeps'])}: {sweep['name']}")
        folder = Path("mlruns", "sweeps", f"{datetime.now():%Y%m%d-%H%M%S-%f}")
        ours = ["reuse=true", "allow_unused=true", f"hydra.sweep.dir={folder.as_posix()}"]
        given = merge(ours, recipe.get("overrides", []), sweep.get("overrides", []), overrides)
        status = subprocess.call([sys.executable, "-m", "preblock.train", "-m", *given])
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        failed += status != 0
        for path in sorted(folder.glob(f"*/{RUN_ID_FILE}"), key=lambda path: int(path.parent.name)):
            headings.setdefault(path.read_text(), sweep["name"])
        if not headings:
            raise PreblockError("the study's first sweep finished no run; its error is above")
    runs = {run.id: run for run in Store().trained()}
    write_report(
        [runs[each] for each in headings],
        out,
        recipe["title"],
        recipe.get("about", ""),
        headings,
        force,
    )
    for run in (runs[each] for each in headings):
        if run.tags["experiment"] in recipe.get("weights", []):
            from preblock.training.exporting import write_weights

            write_weights(run, out.parent / "weights", force)
    if failed:
        raise PreblockError(f"runs failed in {failed} sweeps; {out} reports the rest")
    return out


def load_recipe(name: str) -> dict[str, Any]:
    """A built-in recipe by name, or a YAML file."""
    folder = resources.files("preblock.recipes")
    known = {each.name[:-5]: each for each in folder.iterdir() if each.name.endswith(".yaml")}
    source = Path(name) if Path(name).is_file() else known.get(name)
    if source is None:
        raise PreblockError(f"no study {name!r}; choose {', '.join(sorted(known))} or a YAML file")
    try:
        recipe = yaml.safe_load(source.read_bytes())
    except yaml.YAMLError as error:
        raise PreblockError(f"{name}: {one_line(error)}") from error
    match recipe:
        case {"title": str(), "sweeps": [_, *_] as sweeps} if all(
            isinstance(sweep, dict) and "name" in sweep for sweep in sweeps
        ):
            return recipe
    raise PreblockError(f"{name}: a recipe needs a title, and sweeps that each have a name")


def merge(*layers: Sequence[str]) -> list[str]:
    """Hydra refuses a key that is given twice in a sweep, so the last one wins here."""
    return list({each.partition("=")[0]: each for layer in layers for each in layer}.values())
