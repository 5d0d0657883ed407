"""What each source may be called: its number, id, file name, title and address."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from urllib.parse import unquote

NamedSource = tuple[str, str | None]
"""A source's text, and its file name or id if it has one."""


class Unfound(Enum):
    """Why a key gives no source."""

    MISSING = "missing"
    """It cites a source that isn't there."""
    UNRESOLVED = "unresolved"
    """Which source it means can't be told."""


MISSING, UNRESOLVED = Unfound.MISSING, Unfound.UNRESOLVED

SOURCE_ABROAD = (
    r"quellen?|fuentes?|font[ei]s?|bron(?:nen)?|källa|źródło|kaynak|sumber|источники?"
    r"|(?:ال)?مصدر|स्रोत|来源|來源|出典|ソース|출처"
)
NOUN = (
    r"(?:source|src|do[ck]ument[oe]?|doc|passage|ref(?:erence)?|context|chunk|snippet|excerpt"
    rf"|(?:search )?result|cite|citation|web|file|{SOURCE_ABROAD}|документ|文档|资料|資料|문서)s?"
)
URL = re.compile(r"(?:https?://|www\.)(?:[^\s<>\"'()\[\]]|\([^\s()]{0,100}\))+", re.IGNORECASE)
FILE = re.compile(
    r"[\w./\\-]{1,200}\.(?:pdf|txt|md|mdx|rst|html?|docx?|pptx?|xlsx?|csv|tsv|jsonl?|xml|eml)",
    re.IGNORECASE,
)
ID = re.compile(r"[a-z]{1,20}[-_:#]?\d[\w-]{0,40}", re.IGNORECASE)

_NUMBERED = re.compile(rf"(?:(?:{NOUN}|s)[ _:：#-]{{0,3}})?(\d{{1,9}})", re.IGNORECASE)
_LABEL = (
    rf"[#*> ]{{0,6}}(?:[\[【]\^?(?P<bracketed>[^\[\]【】\n]{{1,80}})[\]】](?!\()"
    rf"|{NOUN} ?[#\[]?(?P<number>[0-9]{{1,4}})\]?\**(?=:|\.\s| ?[(–—-]|[ \r]*$))"
)
_LINE_LABEL = re.compile(rf"^{_LABEL}", re.IGNORECASE | re.MULTILINE)
_ANY_LABEL = re.compile(rf"\[[0-9]{{1,3}}\]|\b{NOUN} ?#?[0-9]{{1,3}}\]?:|^{_LABEL}", re.I | re.M)
_FIELD_NAME = (
    r"(?:(?:doc|document|source|chunk)[_ ]?)?(?:id|index|title|name|url)"
    r"|source|file(?:_?name)?|link"
)
_FIELD = re.compile(
    rf"(?<![\w-])(?P<field>{_FIELD_NAME})[\"'*]{{0,2}} ?[:=]\*{{0,2}} ?"
    rf"(?:\"(?P<quoted>[^\"\n]{{1,300}})\"|(?P<bare>[^\n|\]>]{{1,300}}?)"
    rf"(?=\s+(?:{_FIELD_NAME}|content|text):|[\n|\]>]|, \"|$))",
    re.IGNORECASE,
)
_INNER_NAME = re.compile(
    r"(?:\[|\b(?:id|source|file|document)[\"']?[:=] ?[\"']?)([\w./-]{1,100})", re.IGNORECASE
)
_TITLE_BREAK = re.compile(r" [-–—|>/] |: ")
_HEAD = 600
"""A source's labels are in this many characters at its start."""


def normal(name: str) -> str:
    """The same for every spelling of one name or address."""
    name = name.strip(" \t*_`\"'“”<>")
    if URL.match(name):
        address, _, query = unquote(name).partition("#")[0].rstrip(".,;").partition("?")
        kept = [part for part in query.split("&") if part and not part.startswith("utm_")]
        address = re.sub(r"^(?:https?://)?(?:www\.)?", "", address.casefold()).rstrip("/")
        return "//" + "?".join([address, *kept])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def number_of(name: str) -> int | None:
    """2, for "2", "doc2", "Source 2" or "S2"."""
    match = _NUMBERED.fullmatch(name.strip())
    return int(match[1]) if match else None


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", normal(name))


def _spellings(name: str) -> Iterator[str]:
    yield name
    if not URL.match(name):
        yield (base := re.split(r"[/\\]", name)[-1])
        yield re.sub(r"\.[A-Za-z]\w{0,4}$", "", base)
    elif FILE.fullmatch(base := name.rpartition("/")[2]):
        yield base


def _own_names(text: str) -> Iterator[str]:
    head = text[:_HEAD].lstrip("\ufeff \r\n")
    first, _, rest = head.partition("\n")
    if label := _LINE_LABEL.match(first):
        yield label["bracketed"] or label["number"]
        first = first[label.end() :]
    fields = {field["field"].lower(): field for field in reversed(list(_FIELD.finditer(head)))}
    for name, field in fields.items():
        value = (field["quoted"] or field["bare"]).strip()
        yield value
        if name.endswith(("id", "url")) and value:
            yield value.split()[0].rstrip(".,;")
    title = first.strip("#*:()–—- \r")
    if address := URL.search(title) if rest else URL.match(title):
        yield address[0]
    if url_line := URL.fullmatch(rest.partition("\n")[0].strip()):
        yield url_line[0]
    if rest.strip() and len(title) < 120 and not title.endswith((".", "!", ",")):
        yield from (part for part in (title, *_TITLE_BREAK.split(title)) if not part.isdigit())


class Catalogue:
    """The sources by each of their names."""

    def __init__(self, sources: Sequence[NamedSource]) -> None:
        self.texts = [text for text, _ in sources]
        self.labels: dict[int, set[int]] = defaultdict(set)
        """Sources by the numbers printed in their text."""
        self.ids: dict[int, set[int]] = defaultdict(set)
        """Sources by a number in their id or file name, which the writer may not have seen."""
        self._named: dict[str, set[int]] = defaultdict(set)
        self._shapes: set[str] = set()
        self.joined = len(sources) == 1 and len(_ANY_LABEL.findall(self.texts[0])) > 1
        self._all_have = {URL: bool(sources), FILE: bool(sources), ID: bool(sources)}
        for index, (text, file) in enumerate(sources):
            own = [] if self.joined else list(_own_names(text))
            names = [each for name in filter(None, [file, *own]) for each in _spellings(name)]
            for kind in self._all_have:
                self._all_have[kind] &= any(kind.fullmatch(name) for name in names)
            for name in names:
                self._add(index, name)
        if not self.joined:
            self._read_labels()

    def _add(self, index: int, name: str) -> None:
        if (number := number_of(name)) is not None:
            self.ids[number].add(index)
        elif key := normal(name):
            self._named[key].add(index)
            if ID.fullmatch(name):
                self._shapes.add(_shape(name))

    def _read_labels(self) -> None:
        """A text that opens with a number may hold further numbered passages."""
        inner: dict[int, set[int]] = defaultdict(set)
        for index, text in enumerate(self.texts):
            body = text.lstrip("\ufeff \r\n")
            if _LINE_LABEL.match(body):
                for label in _LINE_LABEL.finditer(body):
                    number = number_of(label["bracketed"] or label["number"])
                    if number is None or number > 999:
                        break
                    (inner if label.start() else self.labels)[number].add(index)
        self.labels = inner | self.labels

    @cached_property
    def _inner(self) -> set[str]:
        """Addresses, file names and ids further inside the texts."""
        found = {name for text in self.texts for name in _INNER_NAME.findall(text)}
        found |= {address for text in self.texts for address in URL.findall(text)}
        return {normal(name) for name in found}

    @cached_property
    def figures(self) -> set[str]:
        """The runs of digits in the texts."""
        return {digits for text in self.texts for digits in re.findall(r"\d+", text)}

    @cached_property
    def label_numbers(self) -> set[str]:
        """The numbers of the labels anywhere in the texts."""
        labels = (label[0] for text in self.texts for label in _ANY_LABEL.finditer(text))
        return {digits for label in labels for digits in re.findall(r"\d+", label)}

    def knows(self, name: str) -> bool:
        return normal(name) in self._named

    def opens_with(self, words: str) -> bool:
        """Whether they are the first words of a source, and so its title or a quotation."""
        title = normal(words)
        return bool(title) and any(head.startswith(f"{title} ") for head in self._heads)

    @cached_property
    def _heads(self) -> list[str]:
        return [f"{normal(URL.sub('', text[:_HEAD]))} " for text in self.texts]

    def is_id(self, name: str) -> bool:
        """Whether it is written as the sources' own ids are, or labels a part of one."""
        if ID.fullmatch(name):
            return _shape(name) in self._shapes or normal(name) in self._inner
        return bool(FILE.fullmatch(name)) and (self._all_have[FILE] or normal(name) in self._inner)

    def has_number(self, number: int) -> bool:
        return number in self.labels or number in self.ids

    def find(self, name: str) -> int | Unfound:
        """A name is missing only if every source has a name of its kind."""
        spellings = [name] if URL.match(name) else list(_spellings(name))[:2]
        for spelling in spellings:
            if found := self._named.get(normal(spelling)):
                return only(found)
        comparable = any(kind.fullmatch(name) and had for kind, had in self._all_have.items())
        if comparable and not self.joined and normal(name) not in self._inner:
            return MISSING
        return UNRESOLVED


def only(indices: set[int]) -> int | Unfound:
    return next(iter(indices)) if len(indices) == 1 else UNRESOLVED


@lru_cache(4)
def _catalogue(sources: tuple[NamedSource, ...]) -> Catalogue:
    return Catalogue(sources)


def catalogue(sources: Sequence[NamedSource]) -> Catalogue:
    return _catalogue(tuple((text, name) for text, name in sources))
