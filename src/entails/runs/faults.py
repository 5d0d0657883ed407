"""Keep a fault in judging one pair from reaching the pairs that share its batch."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from entails.core.errors import InputError, ModelError
from entails.pipeline.judge import Judge

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class PairFaultError(InputError):
    """Judging a pair raised something that it was not meant to."""


def warm_up(judge: Judge) -> None:
    """Fetch and load all that the judge needs, for a lone pair and for batches."""
    depot = "The depot opened in 1987. It has two gates. " * 12
    judge.judge(depot, "The depot opened before 1990. It has a gate.")
    judge.judge("It is red.", "It has a colour.")


def apart(
    work: Callable[[Sequence[Item]], Sequence[Outcome]], items: Sequence[Item]
) -> list[Outcome | InputError]:
    """An outcome for each item. If the work raises, it is halved until the item at fault is alone,
    and that item's outcome is the error. A model that cannot be loaded is no item's fault."""
    try:
        return list(work(items))
    except (KeyboardInterrupt, SystemExit, ModelError):
        raise
    except BaseException as error:  # A panic in a library written in Rust is not an Exception.
        if len(items) <= 1:
            return [_as_outcome(error) for _ in items]
    middle = len(items) // 2
    return [*apart(work, items[:middle]), *apart(work, items[middle:])]


def _as_outcome(error: BaseException) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return PairFaultError("There is not enough memory for this pair. Check it in parts.")
    return PairFaultError(f"Judging this pair failed ({type(error).__name__}: {str(error)[:300]}).")
