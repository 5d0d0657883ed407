"""Split an answer into claims, each readable without its neighbours."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from entails.claims import courtesy
from entails.core.verdict import Aside
from entails.documents.blocks import Block, Kind, blocks, cells, plain, row_statements
from entails.documents.records import statements
from entails.language import phrases
from entails.language.readable import ALPHANUMERIC
from entails.language.sentences import sentences
from entails.language.terms import terms


@dataclass(frozen=True)
class Assertion:
    """A claim before it is judged. The offsets slice the answer."""

    start: int
    end: int
    readings: tuple[str, ...]
    """The claim with its context put in. There are two if a pronoun could mean two things."""


_POLAR = re.compile(r"(yes|no)(?:[,.!]\s*|$)", re.IGNORECASE)
_LIST_AHEAD = re.compile(r"(?i),? ?(?:as follows|the following(?: \w+)?|(?:follow )?these \w+)?:$")
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:is|are|was|were|be|includes?|including|has|have|offers?|to|of|by|for|with|need|"
    r"can|should|must|as|contains?|provides?)$"
)
_LABEL = re.compile(r"[^:]{1,60}: \S")


class _LeadIn(NamedTuple):
    depth: int
    title: str
    checked: bool = False
    """Whether it is a claim itself, so that only a bare phrase needs it repeated."""


@dataclass
class _Splitter:
    text: str
    question: str | None
    found: list[Assertion] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)
    """The last few sentences, in which a pronoun's antecedent is sought."""
    heading: str = ""
    lead_ins: list[_LeadIn] = field(default_factory=list)
    """The lines that introduce the current list, outermost first."""
    unfinished: bool = False
    """Whether the last block ended in mid-sentence, as "The kit includes:" does."""

    def claim(self, start: int, end: int, *readings: str) -> None:
        self.found.append(Assertion(start, end, readings))
        self.recent = [readings[0], *self.recent[:4]]

    def set_aside(self, start: int, end: int, reason: str) -> None:
        self.asides.append(Aside(self.text[start:end], start, end, reason))

    def title(self, start: int, end: int, title: str, reason: str) -> None:
        if fact := courtesy.fact_in(title):
            self.claim(start, end, fact)
        else:
            self.set_aside(start, end, reason)
            if courtesy.topic_of(title):
                self.recent = [title, *self.recent[:4]]

    def block(self, block: Block, following: Block | None) -> None:
        raw = self.text[block.start : block.end]
        if block.kind is Kind.HEADING:
            self.heading, self.lead_ins = plain(raw).rstrip(":# "), []
            self.title(block.start, block.end, self.heading, "heading")
        elif block.kind is Kind.TABLE_HEADER:
            self.set_aside(block.start, block.end, "heading")
        elif block.kind is Kind.ROW:
            for statement in row_statements(self.text, block):
                if statement == cells(self.text, block)[0]:  # One cell heads the rows below it.
                    self.title(block.start, block.end, statement, "heading")
                else:
                    self.claim(block.start, block.end, statement)
        elif record := block.kind is Kind.RECORD and statements(self.text, block.start, block.end):
            for said in record:
                self.claim(said.start, said.end, said.text)
        else:
            self.running_text(block, following)

    def running_text(self, block: Block, following: Block | None) -> None:
        depth = block.depth if block.kind is Kind.ITEM else -1
        continues, self.unfinished = self.unfinished, False
        if not continues:
            self.lead_ins = [lead_in for lead_in in self.lead_ins if lead_in.depth < depth]
        listing = following and following.kind is Kind.ITEM and following.depth > depth
        for start, end in sentences(self.text, block.start, block.end, piece=40):
            sentence = plain(self.text[start:end]) or self.text[start:end]
            is_title = listing and sentence[-1] not in ".!" and len(sentence) < 60
            if block.kind is Kind.CODE:
                self.claim(start, end, " ".join(self.text[start:end].split()))
            elif following and end == block.end and (sentence.endswith(":") or is_title):
                can_finish = following.kind in (Kind.ITEM, Kind.PROSE)
                self.lead_in(start, end, courtesy.without_framing(sentence), depth, can_finish)
            else:
                in_list = (depth >= 0 or continues) and start == block.start
                self.sentence(start, end, sentence, in_list=in_list)

    def lead_in(self, start: int, end: int, sentence: str, depth: int, can_finish: bool) -> None:
        topic = courtesy.presented(sentence)
        title = _LIST_AHEAD.sub("", sentence) if topic is None else topic
        title = (phrases.resolve(title, self.antecedents()) or [title])[0]
        if topic is None and can_finish and _OPEN_ENDED.search(title):
            self.set_aside(start, end, "lead-in")  # It is judged with each item that finishes it.
            self.lead_ins.append(_LeadIn(depth, title))
            self.unfinished = True
            return
        self.title(start, end, title, "heading" if topic is None and title else "courtesy")
        if topic is None:
            self.lead_ins.append(_LeadIn(depth, title, bool(courtesy.fact_in(title))))

    def antecedents(self) -> list[phrases.Mention]:
        earlier = [*self.recent, *filter(None, [self.question])]
        return [mention for sentence in earlier for mention in phrases.mentions(sentence)]

    def sentence(self, start: int, end: int, sentence: str, *, in_list: bool) -> None:
        sentence = courtesy.without_framing(sentence)
        if not ALPHANUMERIC.search(sentence):
            cited = self.text[start] in "(["
            self.set_aside(start, end, "citation" if cited else "courtesy")
            return
        if (topic := courtesy.presented(sentence)) is not None:
            topic, colon, sentence = topic.partition(": ")
            if not colon or courtesy.fact_in(topic):
                self.title(start, end, topic, "courtesy")
            if not colon:
                return
        if self.question and not self.found and (polar := _POLAR.match(sentence)):
            self.claim(start, end, phrases.answer_as_statement(self.question, polar[1]))
            sentence, self.recent = sentence[polar.end() :], self.recent[1:]
            if not terms(sentence):
                return

        readings = [sentence]
        if (self.recent or self.question) and phrases.opens_with_pronoun(sentence):
            own = phrases.mentions(self.recent[0]) if self.recent else []
            readings = (
                phrases.resolve(sentence, own)
                or phrases.resolve(sentence, self.antecedents())[:1]
                or readings
            )
        if in_list and (framed := self.in_its_list(readings[0])):
            readings = [framed]
        elif self.question and (in_list or not self.found) and phrases.is_short_answer(sentence):
            readings = [phrases.answer_as_statement(self.question, sentence)]
        self.claim(start, end, *readings)

    def in_its_list(self, item: str) -> str | None:
        """The item with what its list is about, if the item does not say so itself."""
        is_clause = phrases.is_clause(item)
        lead_ins = [
            x.title for x in self.lead_ins if not (x.checked and (is_clause or len(item) > 40))
        ]
        titles = [self.heading, *lead_ins]
        if lead_ins and _OPEN_ENDED.search(titles[-1]):
            whole = _LABEL.match(item) or (is_clause and len(item.split()) > 5)
            return f"{titles[-1]}{':' if whole else ''} {item}"
        own = set(terms(item))
        topics = [t for t in titles if courtesy.topic_of(t) - own]
        if not topics and not is_clause and not self.question:
            topics = [title for title in titles[-1:] if title and len(own) < 4]
        return f"{', '.join(topics[-2:])}: {item}" if topics else None


def split_claims(answer: str, question: str | None = None) -> tuple[list[Assertion], list[Aside]]:
    """The answer's claims, and what was set aside. If nothing else is left, all is judged."""
    if record := statements(answer):
        return [Assertion(s.start, s.end, (s.text,)) for s in record], []
    splitter = _Splitter(answer, plain(question) if question and question.strip() else None)
    layout = list(blocks(answer))
    for block, following in zip(layout, [*layout[1:], None], strict=True):
        splitter.block(block, following)
    if splitter.found:
        return splitter.found, splitter.asides
    start, end = len(answer) - len(answer.lstrip()), len(answer.rstrip())
    return [Assertion(start, end, (plain(answer),))], []
