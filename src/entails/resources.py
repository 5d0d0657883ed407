"""The data files that ship in the wheel."""

from pathlib import Path

DATA = Path(__file__).parent / "data"
