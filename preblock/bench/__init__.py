"""`preblock bench`: preblock beside its alternatives, measured in one run."""

import os
import platform
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from preblock.console import print_table, say
from preblock.errors import PreblockError

# Each is a module here with TITLE and measure(model). Training goes last: it retunes malloc.
NAMES = ("bootstrap", "latency", "models", "transcribe", "assess", "training")


def run(names: Sequence[str], model: str | None) -> dict[str, Any]:
    if unknown := set(names) - set(NAMES):
        raise PreblockError(f"no benchmark {min(unknown)!r}; choose from {', '.join(NAMES)}")
    results: dict[str, Any] = {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    }
    for name in NAMES:
        if name in names or not names:
            say(f"Timing {name}")
            module = import_module(f"{__name__}.{name}")
            results[name] = {"title": module.TITLE, "rows": module.measure(model)}
    return results


def print_results(results: dict[str, Any]) -> None:
    print(results["machine"])
    for name in NAMES:
        if name in results:
            rows = results[name]["rows"]
            columns = list(dict.fromkeys(key for row in rows for key in row))
            cells = [[_cell(row.get(column, "")) for column in columns] for row in rows]
            print_table(results[name]["title"], [each.replace("_", " ") for each in columns], cells)


def _cell(value: object) -> object:
    if not isinstance(value, float):
        return value
    return f"{value:.3g}" if value < 999 else f"{value:,.0f}"
