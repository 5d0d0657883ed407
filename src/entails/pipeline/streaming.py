"""Claims of an answer that is still being written."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from entails.claims.split import WrittenClaim
from entails.core.errors import InputError
from entails.core.verdict import Claim, Verdict
from entails.evidence.windows import last_run
from entails.language.readable import ALPHANUMERIC
from entails.language.writing import ENDS, IDEOGRAPHS
from entails.pipeline.planning import Plan, Planner
from entails.pipeline.routing import Router

_WORD = re.compile(rf"[^\s{IDEOGRAPHS}]*[{IDEOGRAPHS}]|\S+\s")
_MAY_END = re.compile(rf"[.!?…{ENDS}\n]")
_OPEN_MARK = re.compile(r"[\[(【<][^\[\]()【】<>\n]{0,80}$")
_WORDS_AHEAD = 8
_KEPT = 4000  # Characters of finished text that stay as context.


def _shifted(claim: Claim, by: int) -> Claim:
    return replace(
        claim,
        start=claim.start + by,
        end=claim.end + by,
        marks=tuple(replace(m, start=m.start + by, end=m.end + by) for m in claim.marks),
        citations=tuple(replace(c, start=c.start + by, end=c.end + by) for c in claim.citations),
    )


class Stream:
    """A claim is complete once the next has begun, and is judged with those before it. The text is
    looked at word by word, so how it was cut into chunks changes nothing."""

    def __init__(
        self, planner: Callable[[str], Planner], router: Router, judge: Callable[[Plan], Verdict]
    ) -> None:
        self._planner, self._router, self._judge = planner, router, judge
        self._text = ""
        self._dropped = 0
        """How many characters came before ``_text``."""
        self._seen = self._judged = 0
        self._watch = 0
        """For how many more words the start of a new claim is looked for."""

    def feed(self, chunk: str) -> Iterator[Claim]:
        if not isinstance(chunk, str):
            raise InputError(f"A chunk of the answer must be a string, not {type(chunk).__name__}.")
        self._text += chunk
        while word := _WORD.search(self._text, self._seen):
            ended = _MAY_END.search(self._text, max(self._seen - 1, 0), word.end() - 1)
            self._seen, self._watch = word.end(), _WORDS_AHEAD if ended else self._watch - 1
            if self._watch > 0 and ALPHANUMERIC.search(word[0]) and not self._is_open():
                yield from self._claims(self._text[: self._seen], finished=False)

    def finish(self) -> Iterator[Claim]:
        return self._claims(self._text, finished=True)

    def _is_open(self) -> bool:
        """Whether the text stops inside what may be a citation mark or a JSON object."""
        pending = self._text[self._judged : self._seen]
        in_record = pending.count("{") > pending.count("}")
        return in_record or bool(_OPEN_MARK.search(pending[-82:]))

    def _claims(self, text: str, *, finished: bool) -> Iterator[Claim]:
        planner = self._planner(text)
        written, _ = planner.split()
        complete = written if finished else written[:-1]
        for at, claim in enumerate(complete):
            # "That is $40, made up of:" is read with what it introduces.
            end = at + 1 + (claim.introduces or claim.text.endswith(":"))
            if end > len(complete) and not finished:
                break
            if claim.start >= self._judged:
                yield from self._one_of(planner, complete[:end], claim, end < len(written))
                self._judged = claim.end
                self._watch *= bool(_MAY_END.search(text, written[-1].start, len(text) - 1))
        self._forget()

    def _one_of(
        self,
        planner: Planner,
        written: Sequence[WrittenClaim],
        wanted: WrittenClaim,
        unfinished: bool,
    ) -> Iterator[Claim]:
        planner = self._router.planner(planner, written)
        # The others' citations are checked in their own turn.
        given = [each if each is wanted else replace(each, citations=()) for each in written]
        at = len(written) - 1 - (written[-1] is not wanted)
        first = min(last_run(written), at) if planner.read else at
        plan = replace(planner.plan(given, (), first), unfinished=unfinished)
        for claim in self._judge(plan).claims:
            if claim.start == wanted.start:
                yield _shifted(claim, self._dropped)

    def _forget(self) -> None:
        """Drop old paragraphs, so that time stays linear."""
        cut = self._text.rfind("\n\n", 0, max(self._judged - _KEPT, 0))
        if cut > _KEPT and self._text.count("```", 0, cut) % 2 == 0:
            self._text, self._dropped = self._text[cut:], self._dropped + cut
            self._seen, self._judged = self._seen - cut, self._judged - cut
