"""A line of the table."""

from dataclasses import dataclass

from speed.measuring import Timing

HEADER = "| Work | Time | Peak MB | Outside the encoder | Compared |\n|---|---:|---:|---:|---|"


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"
    return f"{1000 * seconds:.3g} ms"


def times(ours: Timing, theirs: Timing, whose: str) -> str:
    return f"**{theirs.seconds / ours.seconds:.2f}** times as fast as {whose}"


@dataclass(frozen=True)
class Line:
    work: str
    timing: Timing | None = None
    compared: str = ""

    def __str__(self) -> str:
        cells = ["", "", ""]
        if taken := self.timing:
            cells = [
                duration(taken.seconds),
                f"{taken.megabytes:,.0f}" if taken.megabytes else "",
                f"{1 - taken.encoder / taken.seconds:.0%}" if taken.encoder else "",
            ]
        return f"| {' | '.join([self.work, *cells, self.compared])} |"
