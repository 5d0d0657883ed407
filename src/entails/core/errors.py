"""The errors that entails raises on purpose. Each message names the cause and the fix."""


class EntailsError(Exception):
    """Base of every error that is the caller's to fix."""


class InputError(EntailsError, ValueError):
    """A text, file, label or option that cannot be used."""


class LanguageError(InputError):
    """Text in a language that the judge does not read."""


class ModelError(EntailsError):
    """A judge or checkpoint that cannot be found, loaded or saved."""


class MissingExtraError(EntailsError, ImportError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, job: str, extra: str) -> None:
        super().__init__(
            f"{job} needs the '{extra}' extra. In the project's folder, run: "
            f'pip install ".[{extra}]"'
        )
