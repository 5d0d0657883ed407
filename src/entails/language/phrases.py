"""Just enough grammar to find a sentence's subject and to stand it in for a pronoun."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from entails.language.tagger import Word, tag
from entails.language.wordnet import NOUN, VERB, wordnet

FINITE = {"VBZ", "VBD", "VBP", "MD"}
_IN_PHRASE = ("DT", "PRP$", "JJ", "NN", "CD", "POS")
_PRONOUN = re.compile(
    r"^(?:(?:[\w'’]+ ){0,4}[\w'’]+, )?(it|its|he|his|she|her|they|their)\b(?!-)", re.IGNORECASE
)
_EMPTY_IT = re.compile(
    r"it(?:['’]s| is| was| can be| should be| may be)(?: also| not| \w+ly)? \w+ (?:that|whether|if"
    r"|how)\b"
    r"|it(?:['’]s| is| was)(?: also| not| \w+ly)? (?:important|essential|possible|necessary|best|"
    r"recommended|advisable|crucial|easy|hard|difficult|worth|unclear|better|safe to)\b"
    r"|it(?:['’]s| is| was) (?:\w+ ){1,3}for [\w ]{1,40} to\b"
    r"|it (?:seems|appears|rain|snow|depends)",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"(?!(?:An?|In|On|At|By|Last|This|Since|After|Before|During|For|From|With|Under) )"
    r"[A-Z][\w'’-]*(?: (?:& |- )?[A-Z][\w'’-]*)+"
)
_AUXILIARY = r"is|are|was|were|does|do|did|has|have|had|can|could|will|would|should|must|may"


@dataclass(frozen=True)
class Mention:
    text: str
    plural: bool
    person: bool | None
    """None for a name, which may be a person's or not."""
    salient: bool = True
    """A subject, or something just introduced. The rest count only if none of these agrees."""


def main_verb(words: Sequence[Word]) -> int | None:
    """The index of the first finite verb that has something before it."""
    verbs = (i for i, word in enumerate(words) if i and word.tag in FINITE)
    # The tagger often takes a past tense for a participle, and a plural verb for a base form.
    guesses = (
        i
        for i, word in enumerate(words[:-1])
        if i and word.tag in ("VBN", "VB") and words[i - 1].tag[:2] in ("NN", "PR")
    )
    return next(verbs, None) or next(guesses, None)


def is_clause(text: str) -> bool:
    return main_verb(tag(text)) is not None


def is_short_answer(text: str) -> bool:
    """Whether the text is a bare phrase, which says nothing without its question."""
    words = tag(text)
    yours = any(word.tag == "PRP$" for word in words)
    return len(words) <= 9 and not (yours or _is_order(words)) and main_verb(words) is None


def _is_order(words: Sequence[Word]) -> bool:
    """The tagger takes many a capitalised verb for a noun: "Preheat the oven"."""
    has_object = len(words) > 1 and words[1].tag == "DT"
    verb = has_object and wordnet().senses(words[0].text.lower(), VERB)
    return words[0].tag == "VB" or bool(verb)


def _is_person(noun: str) -> bool:
    lexicon = wordnet()
    senses = lexicon.senses(noun, NOUN)
    return bool(senses) and lexicon.senses("person", NOUN)[0] in lexicon.hypernyms(senses[0])


def _noun_phrases(words: Sequence[Word]) -> list[Sequence[Word]]:
    phrases: list[list[Word]] = [[]]
    for word, following in zip(words, [*words[1:], None], strict=True):
        current = phrases[-1]
        title = word.text == "." and following and current and len(current[-1].text) < 5
        joins = (
            title
            or word.text in ("-", "&")
            or (
                word.text in ("of", "and")
                and current
                and following
                and following.tag == current[-1].tag == "NNP"
            )
        )
        if word.tag == "DT" and current:
            phrases.append([word])
        elif word.tag.startswith(_IN_PHRASE) or (joins and current):
            current.append(word)
        elif current:
            phrases.append([])
    return [phrase for phrase in phrases if any(word.tag.startswith("NN") for word in phrase)]


def _mention(sentence: str, phrase: Sequence[Word]) -> Mention:
    head = [word for word in phrase if word.tag.startswith("NN")][-1]
    text = re.sub(r"(?i)^(?:an?|the|another) ", "the ", sentence[phrase[0].start : phrase[-1].end])
    person: bool | None = _is_person(head.lemma)
    if head.tag.startswith("NNP"):
        person = False if head.text.isupper() or (phrase[0].tag == "DT" and not person) else None
    return Mention(text, head.tag in ("NNS", "NNPS") or " and " in text, person)


def _subjects(sentence: str, words: Sequence[Word], verb: int) -> list[Mention]:
    """The subject of the verb, then its owner: "Acme's staff"."""
    start, found = 0, _noun_phrases(words[:verb])
    opening, comma, rest = sentence[: words[verb].start].strip().partition(",")
    named = _NAME.fullmatch(opening) or (" " not in opening and re.match(r" an? .*,$", rest))
    if comma and not named and words[0].tag in ("IN", "RB", "VBG", "VBN", "JJ", "TO"):
        if later := [phrase for phrase in found if phrase[0].start > len(opening)]:
            start, found = later[0][0].start, later  # "In 2019, the firm ..."
    if not found:
        return []
    subject = _mention(sentence, found[0])
    if named:  # The tagger breaks up such names as "Hustle & Grind".
        subject = replace(subject, text=re.sub("^The ", "the ", opening))
        subject = subject if found[0][0].start < len(opening) else Mention(opening, False, None)
    whole = re.sub(r",.*,(?= and )", "", sentence[start : words[verb].start].strip())
    if re.fullmatch(r"(?:[\w'’]+ ){1,3}and(?: [\w'’]+){1,3}", whole) and not named:
        return [Mention(re.sub("^The ", "the ", whole), True, None), subject]
    if words[verb].text in ("are", "were", "have", "do"):
        subject = replace(subject, plural=True)
    owner = next((found[0][:i] for i, word in enumerate(found[0][:-1]) if word.tag == "POS"), ())
    owned = any(word.tag.startswith("NN") for word in owner)
    return [subject, _mention(sentence, owner)] if owned else [subject]


def _objects(sentence: str, words: Sequence[Word]) -> list[Mention]:
    """The object of the verb that ``words`` open with, then the next name."""
    found = []
    for phrase in (phrases := _noun_phrases(words))[:1]:
        if phrase[0].tag != "DT" or phrase[0].lemma not in ("a", "an") or words[0].lemma == "have":
            found.append(replace(_mention(sentence, phrase), salient=False))
        elif words[words.index(phrase[0]) - 1].tag != "IN":
            found.append(_mention(sentence, phrase))
    names = (p for p in phrases[1:] if [word.tag for word in p[-2:]] == ["NNP", "NNP"])
    return found + [Mention(_mention(sentence, p).text, False, True, False) for p in names][:1]


def mentions(sentence: str) -> list[Mention]:
    """What a pronoun in the next sentence may mean, likeliest first."""
    words = tag(sentence)
    if sentence.rstrip().endswith("?"):
        return [_mention(sentence, p) for p in _noun_phrases(words) if p[0].tag != "JJ"][-2:]
    if (verb := main_verb(words)) is None:
        return [_mention(sentence, phrase) for phrase in _noun_phrases(words)[:2]]
    objects = [] if words[verb].lemma == "be" else _objects(sentence, words[verb:])
    return _subjects(sentence, words, verb) + objects


def opens_with_pronoun(sentence: str) -> bool:
    match = _PRONOUN.match(sentence)
    return bool(match and not _EMPTY_IT.match(sentence, match.start(1)))


def resolve(sentence: str, candidates: Sequence[Mention]) -> list[str]:
    """The sentence with its opening pronoun replaced by each candidate that agrees with it."""
    match = _PRONOUN.match(sentence)
    if not match or not opens_with_pronoun(sentence):
        return []
    pronoun = match[1].lower()
    if pronoun in ("they", "their"):
        # Failing a plural, it is the subject: a firm, or someone whose gender is not given.
        agreeing = [m for m in candidates if m.plural and m.salient] or [
            *candidates[:1],
            *(replace(m, salient=True) for m in candidates if m.plural),
        ]
    else:
        personal = pronoun not in ("it", "its")
        agreeing = [m for m in candidates if not m.plural and m.person in (None, personal)]
    agreeing = [m for m in agreeing if m.salient] or agreeing
    ending = "'s" if pronoun in ("its", "his", "her", "their") else ""
    before, after = sentence[: match.start(1)], sentence[match.end(1) :]
    after = re.sub(r"^['’]re\b", " are", re.sub(r"^['’]s\b", " is", after))
    readings = []
    for mention in agreeing[:2]:
        name = mention.text.removesuffix("'s") + ending if ending else mention.text
        rest = _singular(after) if pronoun == "they" and not mention.plural else after
        reading = before + re.sub(r"s's$", "s'", name) + rest
        readings.append(reading[0].upper() + reading[1:])
    return readings


def _singular(predicate: str) -> str:
    """What follows "they", made to follow one firm or person."""
    words = tag(f"They{predicate}")[1:]
    verb = next((word for word in words if word.tag != "RB"), None)
    if not verb or verb.tag == "MD":
        return predicate
    if verb.text not in ("are", "were") and (verb.tag == "VBD" or verb.text != verb.lemma):
        return predicate
    form = {"are": "is", "were": "was"}.get(verb.text) or _third_person(verb.text)
    return predicate[: verb.start - 4] + form + predicate[verb.end - 4 :]


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + (
        "es" if re.search(r"(?:[sxzo]|[cs]h)$", verb) else "s"
    )


def answer_as_statement(question: str, answer: str) -> str:
    """A short answer as a sentence: "1987" to "When did it open?", or "No" to "Is it open?"."""
    question, answer = question.strip().rstrip("?").strip(), answer.rstrip(".!")
    question = re.split(r"(?<=[a-z]{2}[.?!]) ", question)[-1]
    polar = {"yes": "", "no": " not"}.get(answer.lower())
    shape = re.fullmatch(rf"(?i)(?P<asks>.*?)\b(?P<verb>{_AUXILIARY}) (?P<rest>.+)", question)
    asks = shape["asks"].lower().strip() if shape else ""
    if polar is None and re.fullmatch(
        r"(?i)(?:who|what) (?:was \w+ed |(?!(?:" + _AUXILIARY + r") )\w+(?:ed|s|te|ght|n|de|t) ).+",
        question,
    ):
        return f"{answer} {question.partition(' ')[2]}."
    if not shape or (polar is None) != bool(asks):
        return f"{question}? {answer}."

    rest, verb = shape["rest"], shape["verb"].lower()
    if polar is None and verb in ("is", "are", "was", "were") and asks in ("what", "who", "which"):
        return f"{rest[0].upper()}{rest[1:]} {verb} {answer}."
    words = tag(rest)
    phrases = _noun_phrases(words)
    size = len(phrases[0]) if phrases and phrases[0][0] is words[0] else 1
    while size > 1 and not words[size - 1].tag.startswith("NN"):
        size -= 1
    if (
        verb.startswith("d")
        and size > 1
        and not any(w.tag[:2] == "VB" for w in words[size : size + 1])
    ):
        # The verb was tagged as a noun: "the warranty cover water damage".
        verbs = [
            i
            for i in range(1, size)
            if words[i - 1].tag[:2] == "NN" and wordnet().uses(words[i].lemma, "v")
        ]
        size = verbs[0] if verbs else size
    subject, predicate = rest[: words[size - 1].end], rest[words[size - 1].end :]
    if verb in ("do", "does") and not polar and (main := re.match(r" ([a-z]+)", predicate)):
        verb, predicate = (
            _third_person(main[1]) if verb == "does" else main[1],
            predicate[main.end() :],
        )
    statement = f"{subject[0].upper()}{subject[1:]} {verb}{polar or ''}{predicate}"
    if polar is not None:
        return f"{statement}."
    if not tag(answer)[0].tag.startswith("NNP") and answer.split()[0].istitle():
        answer = answer[0].lower() + answer[1:]
    if tag(answer)[0].tag != "IN":
        answer = {"when": "in ", "where": "in ", "what time": "at ", "why": "because of "}.get(
            asks, ""
        ) + answer
    if asks.startswith("how many ") and len(answer.split()) == 1:
        answer += asks.removeprefix("how many")
    return f"{statement} {answer}."
