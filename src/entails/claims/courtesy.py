"""The parts of an answer that speak to the reader and state nothing about the world."""

import re

from entails.language.phrases import is_clause
from entails.language.terms import terms

_MATERIAL = (
    r"(?:the |these |this |your )?(?:(?:given|provided|above|available|following) )?"
    r"(?:passages?|context|sources?|documents?|information|(?:structured |json )?data|text|article)"
    r"(?: \d(?:(?:,|,? and| &) (?:passage )?\d)*)?(?: (?:provided|given|above|you provided))?"
    r"(?: in the (?:given |provided )?(?:passages?|context|text))?"
)
_PASSAGE = r"(?:the )?(?:first |second |third )?passages?(?: \d)?"
_ATTRIBUTION = re.compile(
    r"^(?:(?:based (?:solely )?on|according to|as (?:stated|mentioned"
    rf"|described) in) {_MATERIAL}[,:] "
    r"(?:it can be (?:concluded|inferred) that )?"
    rf"|{_PASSAGE} (?:also )?(?:state|say|mention|note|explain|suggest)s? that "
    r'|the (?:correct )?answer(?: to (?:the|your) question(?: "[^"]{1,200}")?)? '
    r"(?:is|can be summarized as)(?::"
    r"| that|(?= yes| no))\s*"
    r"|(?:sure|certainly|of course|absolutely|okay|ok|great question|good question)[,!:] "
    r"|(?:in summary|in conclusion|in short|overall|to summari[sz]e|therefore|additionally|however|"
    r"furthermore|moreover|in addition|finally|also|alternatively|on the other hand), |"
    r"(?:answer|summary|note|step \d+): )+"
    r"| ?\( ?(?:see |source: |from |as \w+ in )?(?:passages?|sources?) \d[^()]{0,30}\)"
    r"| ?\[\^?\d{1,3}(?:, ?\d{1,3})*\]",
    re.IGNORECASE,
)
# A pleasantry may run on a little, but not into a number or another clause.
_TAIL = r"(?:(?!\b(?:which|who|because|since|but)\b)[^,;:\d]){0,90}"
_PLEASANTRY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|hello|hi(?: there)?|good luck|enjoy"
    r"|(?:best|kind) regards|you're welcome|no problem|have a (?:great|nice|good) day"
    r"|here you go|here it is|got it|(?:that's a |that is a |what a )?(?:great|good"
    r"|excellent) question"
    rf"|thanks?(?: you)?(?: for (?:asking|reading|your){_TAIL}| for the \w+)?"
    r"|(?:(?:i )?hope|hopefully) (?:this|that|it|you (?:find|found) this)(?: \w+)? "
    rf"(?:helps?|(?:is |was )?(?:helpful|useful)|answers|clarifies|clears){_TAIL}"
    r"|(?:(?:(?:i'd be |i'm |i am |i would be )?(?:happy|glad) to|i can|let me) "
    rf"(?:help|assist|summari[sz]e|explain|answer)|glad i could help){_TAIL}"
    r"|i'm sorry|i apologi[sz]e(?: for (?:the|any) \w+)?"
    r"|(?:please |just )?(?:let me know|(?:feel free|do not hesitate|don't hesitate) to "
    rf"(?:ask|reach|contact|let|get in touch)){_TAIL}"
    rf"|(?:if|should) you (?:have|need|want|would like) (?:any|more|further){_TAIL}"
    rf"|(?:would you like|do you want|is there anything|can i help|anything else){_TAIL}"
    r"|(?:but )?(?:i am |i'm )?unable to answer(?: (?:the|this|your) question)?"
    rf"(?: based on {_MATERIAL})?"
    r")(?:[,.!?;:][\W_]*|[\W_]*$|,? and (?=let|feel|please))",
    re.IGNORECASE,
)
_PRESENTING = re.compile(
    r"(?:here(?:'s| is| are)|below (?:is|are)|the following (?:is|are)"
    rf"|{_PASSAGE} (?:also )?(?:provide|give|list|describe)s?) "
    r"(?:(?:an?|the|some|my|your|a few) )?(?:[\w-]+,? ){0,3}?"
    r"(?:summary|overview|answer|list|steps|points|details|facts|information|breakdown|rundown|"
    r"explanation|description|instructions|tips|ways|takeaways|highlights|results|what i found|"
    r"what you need to know|how)\b(?: (?:of|about|on|for|to|from) )?",
    re.IGNORECASE,
)
_BASED_ON = re.compile(rf"(?i),? ?based (?:solely )?on {_MATERIAL}(?: in (?:the )?JSON format)?")
_NOT_FACTS = re.compile(
    r"(?i)\b(?:(?:in|within|under) )?\d+[ -](?:words?|sentences?)\b|\b(?:step|part|section|passage"
    r"|option) \d+"
    r"|^\d+[.)] |\b(?:top )?\d+ (?:key |main )?(?:steps|points|tips|ways|facts)\b"
)
_GENERIC = frozenset(
    terms(
        """summary overview answer introduction conclusion background key main point fact detail
        highlight takeaway note result finding step instruction tip list information general quick
        short brief pros cons advantage disadvantage benefit feature example following follow
        include important additional location hour time opening price pricing cost contact history
        description method option ingredient review service amenity rating staff access similarity
        difference summarize summarise passage question do cause reason"""
    )
)


def without_framing(sentence: str) -> str:
    """The sentence less its citation marks, pleasantries and "according to the passage"."""
    sentence = _ATTRIBUTION.sub("", sentence).strip()
    while found := _PLEASANTRY.match(sentence):
        sentence = sentence[found.end() :]
    return sentence


def presented(sentence: str) -> str | None:
    """What follows "Here is a summary of", or None if the sentence does not open so."""
    found = _PRESENTING.match(sentence)
    return _BASED_ON.sub("", sentence[found.end() :]).strip(" :.") if found else None


def fact_in(title: str) -> str | None:
    """The statement that a heading or an announcement makes, if it makes one."""
    title = _NOT_FACTS.sub("", title).strip(" :.,")
    title = re.sub(r",? (?:which|who) (?=\w)", " ", title, count=1)
    asks = title.endswith("?") or re.match(r"(?i)(?:how|what|why|when|where|who)\b", title)
    if re.search(r"\d", title) or (
        not asks and is_clause(title.lower() if title.istitle() else title)
    ):
        return title[0].upper() + title[1:]
    return None


def topic_of(title: str) -> set[str]:
    """The words with which a heading says what its list is about; none for "Key points"."""
    return set(terms(_NOT_FACTS.sub("", title))) - _GENERIC
