"""Refuse what cannot be read, so that it never passes."""

import re

from entails.core.errors import InputError, LanguageError
from entails.language.detect import Foreign, guess, is_foreign

ALPHANUMERIC = re.compile(r"[^\W_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def require_text(text: object, what: str) -> str:
    """Raise unless ``text`` has words, in any language."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be a string, not {type(text).__name__}.")
    if not ALPHANUMERIC.search(text):
        state = "has no words" if text.strip() else "is empty"
        raise InputError(f"{what} {state}. Give it something to judge.")
    if not text.isascii() and (broken := _SURROGATE.search(text)):
        raise InputError(
            f"{what} has a byte that is not valid Unicode at character {broken.start()}. "
            "Decode it with the right encoding."
        )
    return text


def require_readable(text: object, what: str) -> str:
    """Raise unless ``text`` has words that the features can read, which is to say English ones."""
    checked = require_text(text, what)
    if is_foreign(language := guess(checked)):
        raise LanguageError(
            f"{Foreign(what, str(language))}, and the features read English only. "
            "Translate it first."
        )
    return checked
