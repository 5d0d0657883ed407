"""Words with Penn Treebank tags and lemmas: Brill's tagger, held to what WordNet allows."""

import gzip
import json
import re
from collections import defaultdict
from functools import cache, lru_cache, partial
from typing import NamedTuple

from entails.core.resources import DATA
from entails.language.wordnet import ADJECTIVE, ADVERB, NOUN, VERB, wordnet


class Word(NamedTuple):
    text: str
    start: int
    tag: str
    lemma: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_word = partial(tuple.__new__, Word)  # ``Word._make``, without a Python call for each token.

_TOKEN = re.compile(
    r"""(?:[A-Za-z]\.){2,8}              # U.S.
      | \d+(?:[.,:]\d+)*(?!\w)           # 1,250.50
      | [^\W\d_]{2,6}(?=n['’]t\b) | n['’]t\b | ['’](?:s|re|ve|ll|d|m)\b
      | \w+ | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_POS = {"NN": NOUN, "VB": VERB, "JJ": ADJECTIVE, "RB": ADVERB}
_OPEN = set("NN NNS VB VBD VBG VBN VBP VBZ JJ JJR JJS RB RBR RBS".split())
_INFLECTED = {"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS"}
_SUFFIXES = (
    (("ing",), "VBG"),
    (("ed",), "VBN"),
    (("ly",), "RB"),
    (("ous", "able", "ible", "ful", "ive", "ic", "al", "ish", "less"), "JJ"),
    (("ss", "us", "is"), "NN"),
    (("s",), "NNS"),
)
_CONTRACTED = {"n't": "not", "ca": "can", "wo": "will", "'re": "be", "'m": "be", "'ve": "have"}
_EDGE = "STAART"
_BEFORE_VERB = {"NN", "NNP", "CC"}
_AFTER_VERB = {"DT", "CD", "$", "PRP$"}

# What each of Brill's rule templates looks at: alternatives of (words or tags, offset) tests.
_W, _T = 0, 1
_Tests = tuple[tuple[int, int], ...]
_TEMPLATES: dict[str, list[_Tests]] = {
    "PREVTAG": [((_T, -1),)],
    "NEXTTAG": [((_T, 1),)],
    "PREV2TAG": [((_T, -2),)],
    "NEXT2TAG": [((_T, 2),)],
    "PREV1OR2TAG": [((_T, -1),), ((_T, -2),)],
    "NEXT1OR2TAG": [((_T, 1),), ((_T, 2),)],
    "PREV1OR2OR3TAG": [((_T, -1),), ((_T, -2),), ((_T, -3),)],
    "SURROUNDTAG": [((_T, -1), (_T, 1))],
    "PREVBIGRAM": [((_T, -2), (_T, -1))],
    "NEXTBIGRAM": [((_T, 1), (_T, 2))],
    "CURWD": [((_W, 0),)],
    "PREVWD": [((_W, -1),)],
    "NEXTWD": [((_W, 1),)],
    "PREV1OR2WD": [((_W, -1),), ((_W, -2),)],
    "LBIGRAM": [((_W, -1), (_W, 0))],
    "RBIGRAM": [((_W, 0), (_W, 1))],
    "WDPREVTAG": [((_T, -1), (_W, 0))],
    "WDNEXTTAG": [((_W, 0), (_T, 1))],
    "WDAND2AFT": [((_W, 0), (_W, 2))],
    "WDAND2TAGAFT": [((_W, 0), (_T, 2))],
    "WDAND2TAGBFR": [((_T, -2), (_W, 0))],
}
# A rule as (new tag, then a kind, offset and value for each of its two tests).
_Rule = tuple[str, int, int, str, int, int, str]


def _word_of(rule: _Rule) -> str | None:
    """The one word that a rule is about, if it names one."""
    return next((v for kind, at, v in (rule[1:4], rule[4:]) if (kind, at) == (_W, 0)), None)


class _Tagger:
    def __init__(self) -> None:
        content = json.loads(gzip.decompress((DATA / "tagger.json.gz").read_bytes()))
        self.lexicon: dict[str, str] = {
            w: tag for tag, words in content["lexicon"].items() for w in words.split()
        }
        self.rules: dict[str, list[_Rule]] = defaultdict(list)
        for old, new, template, *values in content["rules"]:
            for tests in _TEMPLATES[template]:
                first, last = (*tests[0], values[0]), (*tests[-1], values[len(tests) - 1])
                self.rules[old].append((new, *first, *last))
        self.named = {_word_of(rule) for rules in self.rules.values() for rule in rules}
        self.changes = {
            tag: sorted(_OPEN & {rule[0] for rule in self.rules[tag] if not _word_of(rule)})
            for tag in _OPEN
        }
        self.rules_for = cache(self._rules_for)
        self.entry = lru_cache(1 << 16)(self._entry)

    def _guess(self, word: str, opens_sentence: bool) -> str:
        if word[0].isdigit():
            return "CD"
        if not word[0].isalnum() and len(word) == 1:
            return word if word in ",()$" else "." if word in ".!?" else ":"
        known, lower = self.lexicon.get(word), self.lexicon.get(word.lower())
        if opens_sentence and lower and word.istitle():
            common = any(wordnet().uses(wordnet().stem(word.lower()), p) > 2 for p in "nvar")
            if not known or (known.startswith("NNP") and common):
                return lower
        if known:
            return known
        if word[0].isupper():
            return "NNP"
        return next((tag for endings, tag in _SUFFIXES if word.endswith(endings)), "NN")

    @staticmethod
    def allows(word: str, tag: str) -> bool:
        """Whether the word, in lower case, can have this open-class tag."""
        lemma = wordnet().lemma(word, _POS[tag[:2]], tag in _INFLECTED)
        if lemma is None:
            return False
        if tag in ("VBZ", "NNS", "VBG"):
            return lemma != word and word.endswith("ing" if tag == "VBG" else "s")
        if tag in ("VBD", "VBN"):
            return not word.endswith(("ing", "s")) and (lemma != word or word.endswith("t"))
        return (lemma != word) == (tag in _INFLECTED)

    def _entry(self, word: str, opens_sentence: bool) -> tuple[str, tuple[_Rule, ...]]:
        """The word's likeliest tag, and the rules that could change it."""
        tag, lower = self._guess(word.replace("’", "'"), opens_sentence), word.lower()
        allowed: tuple[str, ...] = ("VBZ",) if tag == "POS" else ()
        settled = lower in ("was", "were", "did") or (lower.endswith("ing") and tag == "NN")
        if tag in _OPEN and not settled:
            allowed = tuple(new for new in self.changes[tag] if self.allows(lower, new))
        return tag, self.rules_for(tag, allowed, word if word in self.named else "")

    def _rules_for(self, tag: str, allowed: tuple[str, ...], word: str) -> tuple[_Rule, ...]:
        return tuple(
            rule
            for rule in self.rules[tag]
            if (_word_of(rule) == word if _word_of(rule) else rule[0] in allowed)
        )


@cache
def _tagger() -> _Tagger:
    return _Tagger()


@lru_cache(1 << 16)
def _lemma(word: str, tag: str) -> str:
    lower = word.lower().replace("’", "'")
    if tag in _OPEN:
        lower = wordnet().lemma(lower, _POS[tag[:2]], tag in _INFLECTED) or lower
    return _CONTRACTED.get(lower, lower) if tag != "NNP" else lower


def _tag(text: str) -> tuple[Word, ...]:
    entry = _tagger().entry
    matches = list(_TOKEN.finditer(text))
    words = [_EDGE] * 3 + [match[0] for match in matches] + [_EDGE] * 2
    entries = [
        entry(words[i], words[i - 1] in (_EDGE, ".", "!", "?", '"', "“", ":"))
        for i in range(3, len(words) - 2)
    ]
    tags = [_EDGE] * 3 + [tag for tag, _ in entries] + [_EDGE] * 2
    seen = (words, tags)
    for i, (_, rules) in enumerate(entries, 3):
        for new, kind, at, value, kind2, at2, value2 in rules:
            if seen[kind][i + at] == value and seen[kind2][i + at2] == value2:
                tags[i] = new
                break
        # Two slips that Brill's rules leave: "parking costs $5", and "8 am".
        if tags[i] == "NNS" and tags[i - 1] in _BEFORE_VERB and tags[i + 1] in _AFTER_VERB:
            if _Tagger.allows(words[i].lower(), "VBZ"):
                tags[i] = "VBZ"
        elif words[i] == "am" and tags[i - 1] == "CD":
            tags[i] = "NN"
    words, tags = words[3:-2], tags[3:-2]
    starts = map(re.Match.start, matches)
    return tuple(map(_word, zip(words, starts, tags, map(_lemma, words, tags), strict=True)))


_tag_short = lru_cache(1024)(_tag)


def tag(text: str) -> tuple[Word, ...]:
    """Every token of the text, punctuation included."""
    return _tag_short(text) if len(text) < 2000 else _tag(text)
