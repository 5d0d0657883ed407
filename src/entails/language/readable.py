"""Refuse text that an English model cannot read, so that it never passes."""

import re

from entails.core.errors import InputError

_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff\uff21-\uff5a]+")
_OTHER = re.compile(r"[^\W\d_A-Za-z\u00aa-\u02ff\u1e00-\u1eff\ufb00-\ufb06\uff21-\uff5a]")
_DENSE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
ALPHANUMERIC = re.compile(r"[^\W_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def require_readable(text: object, what: str, *, foreign: float = 0.5) -> str:
    """Raise unless ``text`` has words, with at most the share ``foreign`` in other scripts."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be a string, not {type(text).__name__}.")
    if not ALPHANUMERIC.search(text):
        state = "has no words" if text.strip() else "is empty"
        raise InputError(f"{what} {state}. Give it something to judge.")
    if text.isascii():
        return text
    if broken := _SURROGATE.search(text):
        raise InputError(
            f"{what} has a byte that is not valid Unicode at character {broken.start()}. "
            "Decode it with the right encoding."
        )
    other = _OTHER.subn("", text)[1] + 2 * _DENSE.subn("", text)[1]
    if other > 1 and other > foreign * (other + len(text) - len(_LATIN.sub("", text))):
        raise InputError(
            f"{what} is mostly not in the Latin script, and entails reads English only. "
            "Translate it first."
        )
    return text
