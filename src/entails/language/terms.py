"""The content words of a text, as stems, for matching one text against another."""

import re
import unicodedata
from functools import lru_cache

from entails.language.numbers import SMALL_NUMBERS
from entails.language.wordnet import wordnet

WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")

STOP_WORDS = frozenset(
    """a about above additionally after again against all also although am among an and another any
    are as at be because been before being below between both but by can could d did didn do does
    doesn doing don during each either even for from further furthermore had has have having he her
    here hers herself him himself his how however i if in into is isn it its itself just ll m may me
    meanwhile might more moreover most must my nd neither no nor not now of off on once only onto or
    other our out over own rd re s same shall she should since so some st such t th than that the
    their them themselves then there therefore these they this those though through thus to too
    under until up upon us ve very was wasn we were what when where whether which while who whom
    whose why will with within would yet you your""".split()
)


def words(text: str) -> list[str]:
    """Runs of letters or digits, in lower case."""
    return WORD.findall(text.lower())


@lru_cache(1 << 17)
def term(word: str) -> str | None:
    """What a lower-case word is matched by; None for a stop word."""
    if word in STOP_WORDS:
        return None
    if word[0].isdigit():
        digits = word.replace(",", "")
        return (digits.rstrip("0").rstrip(".") if "." in digits else digits).lstrip("0") or "0"
    if word in SMALL_NUMBERS:
        return str(SMALL_NUMBERS[word])
    if not word.isascii():
        word = "".join(
            c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c)
        )
    return wordnet().stem(word)


def terms(text: str) -> list[str]:
    return [stem for word in words(text) if (stem := term(word))]
