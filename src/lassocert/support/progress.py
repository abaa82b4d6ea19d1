"""A progress bar for long runs."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 0.5


def with_progress(items: Iterable[Item], total: int, label: str, show: bool | None = None) -> Iterator[Item]:
    """Yield `items`, with a bar on stderr once the run has proved slow.

    By default the bar appears only in a terminal or a notebook, so that logs stay clean.
    """
    if show is None:
        show = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    remaining = iter(items)
    started = time.monotonic()
    for done, item in enumerate(remaining, 1):
        yield item
        if show and done < total and time.monotonic() - started > QUIET_SECONDS:
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(remaining, escape(label), total, done, console=console, transient=True)
