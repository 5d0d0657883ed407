"""Split an answer into claims, each readable without its neighbours."""

import re
from dataclasses import dataclass, field

from entails.text import courtesy, phrases
from entails.text.blocks import Block, Kind, blocks, cells, plain, row_statements
from entails.text.records import statements
from entails.text.sentences import sentences
from entails.text.terms import terms
from entails.verdict import Aside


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


@dataclass
class _Splitter:
    text: str
    question: str | None
    found: list[Assertion] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)
    """The last few sentences, in which a pronoun's antecedent is sought."""
    heading: str = ""
    lead_ins: list[tuple[int, str]] = field(default_factory=list)
    """The lines that introduce the current list, by indentation."""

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
            for statement in row_statements(raw, block.columns):
                if phrases.is_clause(cells(raw)[0]) or statement != cells(raw)[0]:
                    self.claim(block.start, block.end, statement)
                else:
                    self.title(block.start, block.end, statement, "heading")
        else:
            depth = block.depth if block.kind is Kind.ITEM else -1
            self.lead_ins = [entry for entry in self.lead_ins if entry[0] < depth]
            listing = following and following.kind is Kind.ITEM and following.depth > depth
            for start, end in sentences(self.text, block.start, block.end, piece=40):
                sentence = plain(self.text[start:end])
                if block.kind is Kind.CODE:
                    self.claim(start, end, " ".join(self.text[start:end].split()))
                elif (
                    following
                    and end == block.end
                    and (
                        sentence.endswith(":")
                        or (listing and sentence[-1] not in ".!" and len(sentence) < 60)
                    )
                ):
                    self.lead_in(start, end, courtesy.without_framing(sentence), depth)
                else:
                    self.sentence(start, end, sentence, in_list=depth >= 0 and start == block.start)

    def lead_in(self, start: int, end: int, sentence: str, depth: int) -> None:
        topic = courtesy.presented(sentence)
        title = _LIST_AHEAD.sub("", sentence) if topic is None else topic
        if topic is None and _OPEN_ENDED.search(title):  # Each item finishes this sentence.
            self.set_aside(start, end, "lead-in")
            self.lead_ins.append(
                (depth, (phrases.resolve(title, self.antecedents()) or [title])[0])
            )
            return
        self.title(start, end, title, "heading" if topic is None and title else "courtesy")
        if topic is None and not courtesy.fact_in(title):
            self.lead_ins.append((depth, title))

    def antecedents(self) -> list[phrases.Mention]:
        earlier = [*self.recent, *filter(None, [self.question])]
        return [mention for sentence in earlier for mention in phrases.mentions(sentence)]

    def sentence(self, start: int, end: int, sentence: str, *, in_list: bool) -> None:
        sentence = courtesy.without_framing(sentence)
        if not re.search(r"[^\W_]", sentence):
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
        elif in_list and (framed := self.in_its_list(sentence)):
            readings = [framed]
        elif self.question and (in_list or not self.found) and phrases.is_short_answer(sentence):
            readings = [phrases.answer_as_statement(self.question, sentence)]
        self.claim(start, end, *readings)

    def in_its_list(self, item: str) -> str | None:
        """The item with what its list is about, if the item does not say so itself."""
        titles = [self.heading, *(title for _, title in self.lead_ins)]
        if self.lead_ins and _OPEN_ENDED.search(titles[-1]):
            whole = _LABEL.match(item) or (phrases.is_clause(item) and len(item.split()) > 5)
            return f"{titles[-1]}{':' if whole else ''} {item}"
        own = set(terms(item))
        topics = [t for t in titles if courtesy.topic_of(t) - own]
        if not topics and not phrases.is_clause(item) and not self.question:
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
