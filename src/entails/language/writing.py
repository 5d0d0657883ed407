"""What differs between scripts: where words and sentences end, and how much a character says."""

import re
import unicodedata
from functools import cache

IDEOGRAPHS = "\u3005\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese, for a character class."""
RUN_ON = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
"""The alphabets that put no space between words: Thai, Lao, Burmese and Khmer."""
HANGUL = "\uac00-\ud7af"
JOINED = (
    "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963"
    "\u0981-\u0df3\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e"
    "\u17b4-\u17d3\u200c\u200d"
)
"""Holds the vowel signs and accents that belong to a word, though ``\\w`` does not match them."""
ENDS = "。！？؟۔।॥։።။។"
"""What ends a sentence, beside the marks that English uses."""
PAUSES = "，、；：،؛"
STOPS = (*".!?:;,", *ENDS, *PAUSES)

_DIGIT = re.compile(r"[^\D0-9]")


def size_in_words(text: str) -> int:
    """About as many English words cost an encoder as much."""
    return max(text.count(" ") + 1, len(text) // 12, beyond_ascii(text))


def beyond_ascii(text: str) -> int:
    """The size in words of what is in other scripts, which UTF-8's extra bytes follow well."""
    return 0 if text.isascii() else (len(text.encode(errors="replace")) - len(text)) // 4


def plain_digits(text: str) -> str:
    """With 0 to 9 for the digits of every script. Offsets do not change."""
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(int(digit[0])), text)


@cache
def script_of(letter: str) -> str:
    """As Unicode names it: "CYRILLIC", "CJK"."""
    name = unicodedata.name(letter, "UNKNOWN").removeprefix("HALFWIDTH ").replace("-", " ")
    return "RARE CJK" if name.startswith("CJK") and letter > "\uffff" else name.split()[0]
