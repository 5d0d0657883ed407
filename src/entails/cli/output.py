"""What commands write besides their tables: JSON, pages, messages and progress."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from entails.core.errors import EntailsError, InputError


def say(message: str) -> None:
    from entails.report.wording import one_line

    print(one_line(message), file=sys.stderr)


def print_json(value: Any) -> None:
    from entails.tables.results import json_line

    sys.stdout.buffer.write(json_line(value))


def require_writable(output: str | None, *inputs: str) -> None:
    """Fail before the work is done, not after."""
    if output is not None:
        from entails.runs.predict import require_distinct

        require_distinct(output, *inputs)
        if Path(output).is_dir() or not Path(output).resolve().parent.is_dir():
            raise InputError(
                f"{output} cannot be written: give a file's name in a folder that exists."
            )
        if os.path.exists(output) and not os.access(output, os.W_OK):
            raise InputError(f"{output} is read-only. Choose another name.")


def write_page(output: str, page: str) -> None:
    from entails.runs.replacing import replacing

    try:
        with replacing(output) as file:
            file.write(page.encode(errors="replace"))
    except OSError as error:
        raise EntailsError(
            f"{output} could not be written ({error.strerror or error}), and is as it was."
        ) from error
    say(f"Wrote {output}")


class BadRows:
    """Reports the first few, and counts them all."""

    SHOWN = 20

    def __init__(self) -> None:
        self.count = 0

    def add(self, message: str) -> None:
        self.count += 1
        if self.count <= self.SHOWN:
            say(message)
        elif self.count == self.SHOWN + 1:
            say("More bad rows follow.")


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar with the time left, on a terminal only. Call the result with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        "{task.description}",
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        "left",
    )
    bar = bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )

    def update(done: int, total: int | None) -> None:
        if not bar.tasks:  # Only now, so that a download's own bar comes first.
            bar.add_task(description, completed=done, total=None)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total and max(total, done))

    try:
        yield update
    finally:
        bar.stop()
