"""Verdicts written out in full, so that what is shown of them does not depend on a model."""

from entails.core.labels import Label
from entails.core.verdict import Aside, Citation, Claim, Mark, Verdict
from entails.documents.document import Document
from entails.evaluation.audit import Audit, AuditedRow, Counts
from entails.evaluation.scores import wilson

QUESTION = "I paid £146 for a Voyager ticket. What do I get back if I cancel today?"
ANSWER = """Happy to help!

You'd get **£73** back [1]. The money arrives within **five working** days. Dogs travel free [1].

| Fare | Change of sailing |
|---|---|
| Islander | £21 |

- There is a cinema on board [7].
"""
SOURCES = [
    Document(
        "# Changing or cancelling\n\n| Fare | Change of sailing | Cancellation |\n|---|---|---|\n"
        "| Islander | £12 | No refund |\n| Voyager | Free | 50% refund |\n\n"
        "Check-in closes 45 minutes before departure. Refunds take 10 working days. They go to the card.",
        "fares.md",
    ),
    Document("Dogs travel free on the outer decks. Only assistance dogs may enter the café."),
]


def span(text, words, after=0):
    start = text.index(words, after)
    return start, start + len(words)


def claim(text, label, score, *, marks=(), evidence=(), cites=(), answer=ANSWER, **more):
    start, end = span(answer, text)
    return Claim(
        text,
        start,
        end,
        Label(label),
        score,
        {"entailment": score},
        tuple(SOURCES[n].evidence(n, *span(SOURCES[n].text, words)) for n, words in evidence),
        more.pop("judged_as", text),
        marks=tuple(Mark(*span(answer, words, start), words, score) for words in marks),
        citations=tuple(Citation(*span(answer, mark, start), *rest) for mark, *rest in cites),
        **more,
    )


def verdict(claims, asides=(), answer=ANSWER):
    worst = min(claims, key=lambda claim: claim.score, default=None)
    label, score = (worst.label, worst.score) if worst else (Label.ENTAILMENT, 1.0)
    set_aside = tuple(Aside(text, *span(answer, text), "asserts nothing") for text in asides)
    entailed = label is Label.ENTAILMENT
    return Verdict(label, entailed, score, {}, tuple(claims), set_aside, abstained=not claims)


MIXED = verdict(
    [
        claim(
            "You'd get **£73** back [1].",
            "entailment",
            0.96,
            evidence=[(0, "| Voyager | Free | 50% refund |")],
            cites=[("[1]", 0, True)],
            working=("50% of 146 = 73",),
        ),
        claim(
            "The money arrives within **five working** days.",
            "contradiction",
            0.002,
            marks=["five working** days"],
            evidence=[(0, "Refunds take 10 working days.")],
        ),
        claim(
            "Dogs travel free [1].",
            "neutral",
            0.1,
            marks=["[1]"],
            evidence=[(1, "Dogs travel free on the outer decks.")],
            cites=[("[1]", 0, False)],
            miscited=True,
        ),
        claim(
            "£21",
            "contradiction",
            0.03,
            marks=["£21"],
            evidence=[(0, "| Islander | £12 | No refund |")],
            judged_as="Islander, Change of sailing: £21",
        ),
        claim(
            "There is a cinema on board [7].",
            "neutral",
            0.2,
            marks=["cinema"],
            cites=[("[7]", None, False)],
        ),
    ],
    ["Happy to help!"],
)
REFUSAL = "Sorry, I can't help with that."
ABSTAINED = verdict([], [REFUSAL], REFUSAL)
FACT = "Dogs travel free."
FAITHFUL = verdict(
    [
        claim(
            FACT,
            "entailment",
            0.97,
            evidence=[(1, "Dogs travel free on the outer decks.")],
            answer=FACT,
        )
    ],
    answer=FACT,
)


def audit(each=1, **more):
    """Of ``each`` unsupported, supported and abstained answers."""
    texts = tuple(source.text for source in SOURCES)
    kinds = [
        ("bad", QUESTION, ANSWER, MIXED),
        ("good", None, FACT, FAITHFUL),
        ("mute", "Is there a bar?", REFUSAL, ABSTAINED),
    ]
    kept = tuple(
        AuditedRow(f"{name}-{n}", question, answer, texts, judged, {"team": ("web", "app")[n % 2]})
        for name, question, answer, judged in kinds
        for n in range(each)
    )
    counts = Counts(3 * each, each, each, each, 0, each, 0.5, wilson(0.5, 2 * each))
    fields = {
        "name": "log.jsonl",
        "model": "large",
        "threshold": 0.5,
        "histogram": (each, *[0] * 18, each),
        "by": {"team": {"web": counts, "app": counts}},
        "kept": kept,
        "left_out": 0,
    }
    return Audit(**vars(counts) | fields | more)
