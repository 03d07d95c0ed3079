"""Terminal output. Results go to standard output; progress and messages go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from preblock.errors import one_line

if TYPE_CHECKING:
    from rich.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def say_error(error: BaseException) -> None:
    say(f"error: {one_line(error)}")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars that vanish when done, and are not drawn into a log file."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.percentage:3.0f}%"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bars:
        yield bars


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done."""
    with progress_bars() as bars:
        bar = bars.add_task(description, total=1)
        yield lambda share: bars.update(bar, completed=share)


def track[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    with progress_bars() as bars:
        yield from bars.track(items, total=total, description=description)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    # Without markup, a file named "[bold]" stays text. A log file has no width to wrap at.
    console = Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    print(f"\n{title}")
    console.print(table, highlight=False)
