"""The data files and the judges that ship in the wheel."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"

PRESETS = ("classic", "small", "base", "large", "multilingual")
DEFAULT = "large"
