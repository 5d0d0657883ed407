"""Whether a pair is all English, and which language its answer is in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from entails.claims.split import WrittenClaim
from entails.core.errors import LanguageError
from entails.encoder.embedder import shared_embedder
from entails.encoder.runner import Runtime
from entails.evidence.across_languages import ForeignSearch
from entails.evidence.index import Sources
from entails.language.detect import ENGLISH, READABLE, Foreign, guess, is_foreign, together
from entails.pipeline.planning import Planner

if TYPE_CHECKING:
    from entails.encoder.tokens import PairTokenizer

_BRIEF = 300  # Characters.


def _foreign_parts(
    claims: Sequence[str], sources: Sources, question: str | None
) -> Iterator[Foreign]:
    guesses = [*map(guess, claims)]
    if foreign := [
        claim for claim, found in zip(claims, guesses, strict=True) if is_foreign(found)
    ]:
        place = "The hypothesis" if ENGLISH not in guesses else "Part of the hypothesis"
        yield Foreign(place, together(foreign))
        yield from (Foreign(place, found) for found in guesses if found and found.isupper())
    for number, language in enumerate(sources.languages):
        if is_foreign(language):
            yield Foreign(sources.name(number), str(language))
    if not any(guesses):  # "Ja." does not tell, and nor may a few short sentences, each by itself.
        brief = [d.text for d in sources.documents[:2] if len(d.text) <= _BRIEF]
        if is_foreign(language := guess(" ".join(claims))):
            yield Foreign("The hypothesis", str(language))
        elif question and is_foreign(language := guess(question[-_BRIEF:])):
            yield Foreign("The question", str(language))
        elif brief and not any(sources.languages):
            if is_foreign(language := guess(" ".join(dict.fromkeys([*brief, *claims[:3]])))):
                yield Foreign("The pair", str(language))


def _written(answer: str, claims: Sequence[WrittenClaim]) -> list[str]:
    """A field or a row is put into English words, so it is taken as written, unless escaped."""
    texts = [answer[claim.start : claim.end] for claim in claims]
    return [c.text if "\\u" in text else text for c, text in zip(claims, texts, strict=True)]


def foreign_part(planner: Planner, claims: Sequence[WrittenClaim]) -> Foreign | None:
    """The first part that is not English. A language that no model reads is an error."""
    parts = list(
        _foreign_parts(_written(planner.answer, claims), planner.sources, planner.question)
    )
    for part in parts:
        if part.language not in READABLE:
            raise LanguageError(f"{part}, which no model of entails reads. Translate it first.")
    return parts[0] if parts else None


def require_known_letters(claims: Sequence[WrittenClaim], tokenizer: "PairTokenizer") -> None:
    for claim in claims:
        unknown = "" if claim.text.isascii() else tokenizer.unknown_letters(claim.text)
        if 4 * len(unknown) > sum(map(str.isalpha, claim.text)):
            raise LanguageError(
                f"The claim at character {claim.start} of the hypothesis has characters that the "
                f"model does not know, such as {unknown[:8]}. Translate it first."
            )


def _language_of(texts: Sequence[str], question: str | None, foreign: Foreign) -> str:
    """That of most of the answer; if it does not tell, that of its question or its sources."""
    sizes = Counter[bool]()
    for text in texts:
        if language := guess(text):
            sizes[is_foreign(language)] += len(text.encode())
    if sizes:
        return foreign.language if sizes[True] >= sizes[False] else ENGLISH
    asked = guess(question[-_BRIEF:]) if question else None
    return asked if asked and asked in READABLE else foreign.language


def for_its_language(
    planner: Planner, claims: Sequence[WrittenClaim], part: Foreign | None, runtime: Runtime
) -> Planner:
    """The planner of a multilingual judge, given the pair's foreign part."""
    texts = _written(planner.answer, claims)
    language = _language_of(texts, planner.question, part) if part else ENGLISH
    return replace(planner, foreign=ForeignSearch(language, shared_embedder(runtime)))
