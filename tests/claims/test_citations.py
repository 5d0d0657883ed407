import random
import time
from itertools import pairwise

import pytest

from entails.claims.citations import MISSING, UNRESOLVED, find_marks, footer_spans, resolve

PLAIN = [("Parking costs £2.", None), ("We open at nine.", None), ("Dogs are welcome.", None)]
FILES = [("Parking costs £2.", "docs/handbook.pdf"), ("We open at nine.", "docs/faq.md")]
PAGES = [
    ("Title: Parking guide URL: https://example.org/parking\nParking costs £2.", None),
    ("Title: Opening hours\nURL: https://example.org/hours/\nWe open at nine.", None),
]
IDS = [("id: kb-104\nParking costs £2.", None), ("We open at nine.", "kb-220")]


def found(answer, sources=()):
    return [(answer[mark.start : mark.end], *mark.keys) for mark in find_marks(answer, sources)]


def cited(answer, sources, **options):
    marks = find_marks(answer, sources)
    return [source for each in resolve(marks, answer, sources, **options) for source in each]


def footer(answer, sources=()):
    return [answer[start:end] for start, end in footer_spans(answer, sources)]


@pytest.mark.parametrize(
    ("mark", "keys"),
    [
        ("[1]", "1"),
        ("[^1]", "1"),
        ("[^note]", "note"),
        (r"\[1\]", "1"),
        ("[1, 3]", "1 3"),
        ("[1-3]", "1 2 3"),
        ("[1–2, 5]", "1 2 5"),
        ("[doc2]", "2"),
        ("[Document 2]", "2"),
        ("[Doc 1, Doc 3]", "1 3"),
        ("[Source: handbook.pdf]", "handbook.pdf"),
        ("[Source: `faq.md`, p. 4]", "faq.md"),
        ("(Source 1)", "1"),
        ("(Source: [1], [2])", "1 2"),
        ("(see passage 2)", "2"),
        ("(Quellen 1 und 3)", "1 3"),
        ("(Fuente: 2)", "2"),
        ("[Documento 2]", "2"),
        ("(источник 2)", "2"),
        ("(المصدر ٢)", "2"),
        ("（来源1、3）", "1 3"),
        ("【出典2】", "2"),
        ("(Passages 1 and 3)", "1 3"),
        ("(Passage 1, steps 2-4)", "1"),
        ("【1†source】", "1"),
        ("【4:0†file.pdf】", "0"),
        ("【2†L4-L9】", "2"),
        ("[[1]]", "1"),
        ("[1](https://example.org/a_(b))", "1"),
        ("[[2]](https://example.org)", "2"),
        ("([example.org](https://example.org/a))", "https://example.org/a"),
        ("<sup>1</sup>", "1"),
        ("<sup>[1, 2]</sup>", "1 2"),
        ('<sup><a href="#n2">2</a></sup>', "2"),
        ("[S1]", "1"),
        ("[cite: 1, 2]", "1 2"),
    ],
)
@pytest.mark.parametrize("frame", ["Parking is free {}.", "It is free.{} Come early.", "Free{}."])
def test_each_style_is_found_whole(frame, mark, keys):
    assert found(frame.format(mark)) == [(mark, *keys.split())]


def test_marks_side_by_side_and_raised():
    assert found("It is free[1][2].") == [("[1]", "1"), ("[2]", "2")]
    assert found("It is free.¹ It is 9 m² wide,²˒³ too.") == [("¹", "1"), ("²˒³", "2", "3")]
    assert found("It is free[1] and open[2].") == [("[1]", "1"), ("[2]", "2")]
    assert found("It is free (on Sundays [2]).") == [("[2]", "2")]
    assert found("As described in [1, 3], it is free.") == [("[1, 3]", "1", "3")]


@pytest.mark.parametrize(
    "answer",
    [
        "Use `rows [1]` here.",
        "Take a[1], m[1][2] or sys.argv[1].",
        "The first is items[0].",
        "```\nx = y [1]\n```",
        "~~~py\nnever closed [1]",
        "- [ ] Pack\n- [x] Book",
        "Smith [2019] agrees (2020).",
        "The score is in [0, 1].",
        "It returns [1, 2, 3].",
        "Use [[1, 2], [3, 4]].",
        '{"floors": [1, 2]}',
        "Up to [2] guests, and [24] nurses.",
        "Ages [18-65] only.",
        "Do (1) this, then (2) that.",
        "It is 40 m², 10<sup>3</sup> cm<sup>3</sup>, or (a + b)² metres², by ¹⁴C.",
        "[Source: parking is free]",
        "(Source 1 says that parking is free)",
        "【1†parking is free】",
        "[Claim your £50 back](https://example.org/claim) today.",
        "![1](https://example.org/a.png)",
        "Dear [Name], see [kb-104].",
    ],
)
def test_what_is_not_a_mark(answer):
    assert found(answer, PLAIN) == []


def test_a_link_keeps_the_words_of_its_sentence():
    url = "https://example.org/parking"
    for answer in (
        f"[Parking is free]({url}).",
        f"Yes ([parking is free]({url})).",
        f"Read the [Parking guide]({url}) first.",
    ):
        assert found(answer, PAGES) == [(f"({url})", url)]
    assert found(f"It is £2 ([Parking guide]({url})).", PAGES)[0][0] == f"([Parking guide]({url}))"


@pytest.mark.parametrize(
    ("answer", "sources", "expected"),
    [
        ("Yes [1, 3]. No [4].", PLAIN, [0, 2, MISSING]),
        ("Yes [0]. No [2] [3].", PLAIN, [0, 2, MISSING]),
        ("Yes 【4:1†source】.", PLAIN, [1]),
        ("Yes [1].", [], [MISSING]),
        ("Yes [1] [2].", PLAIN[:1], [UNRESOLVED] * 2),
        ("Yes [1] [2].", [("[1] Parking costs £2. [2] We open at nine.", None)], [UNRESOLVED] * 2),
        ("Yes (passage 2).", [("passage 1:Free.\n\npassage 2:Open.", "all.txt")], [UNRESOLVED]),
        ("Yes [3] [7] [1].", [("[7] Free.", None), ("[3] Open.", None)], [1, 0, MISSING]),
        ("Yes [doc1].", [("Document 2: Free.", None), ("Document 1: Open.", None)], [1]),
        ("Yes [2] [3].", [("[1] Free.\n[2] Open.", None), ("[3] Dogs.", None)], [0, 1]),
        ("Yes [1].", [("Free.", "doc2.txt"), ("Open.", "doc1.txt")], [1]),
        ("Yes [2].", [("Free.", "5104"), ("Open.", "5233")], [1]),
        ("Yes [2].", [('{"id": 2, "paid": true}', None), ("Open.", None)], [1]),
        ("Yes![2](https://example.org)", PLAIN, [1]),
        ("In [2024].", [("Report: 2024\nFree.", None), ("Open.", None)], []),
        ("Yes [12].", PLAIN, [MISSING]),
        ("Locks [12].", [("It has 12 locks.", None), ("Open.", None)], []),
        ("Locks [18].", [("It has 12 locks.", None)], []),
        ("Yes [12].", [("[11] Free.\n[12] Open.", None)], [UNRESOLVED]),
        ("駐車は無料です[2]。", PLAIN, [1]),
        ("Yes [5104].", [("Free.", "5104"), ("Open.", "5233")], [0]),
        ("Yes [2].", [("1. Preheat the oven.", None), ("1. Wash.", None)], [1]),
        ("Yes [Source: FAQ.md] [handbook] (handbook.pdf).", FILES, [1, 0, 0]),
        ("Yes [Source: prices.pdf].", FILES, [MISSING]),
        ("Yes [Source: prices.pdf].", PLAIN, [UNRESOLVED]),
        ("Yes [Source: a.pdf].", [("Source: a.pdf\nFree.", "all.txt")], [0]),
        ("Yes [Source: a.pdf].", [("Free.", "a.pdf"), ("Open.", "a.pdf")], [UNRESOLVED]),
        ("Yes 【4:0†faq.md】.", FILES, [1]),
        ("Yes [kb-220, kb-104] [kb-999].", IDS, [1, 0, MISSING]),
        ("Yes [kb-7].", [('{"id": "kb-7", "text": "Free."}', None), ("Open.", None)], [0]),
        ("Yes [1](http://www.example.org/hours?utm_source=chat#top).", PAGES, [1]),
        ("Yes [1](https://example.org/prices).", PAGES, [MISSING]),
        ("Yes [2](https://example.org/prices).", PLAIN, [1]),
        ("Yes (Source: Opening hours).", PAGES, [1]),
        ("Yes [1].\n\n[1]: https://example.org/hours", PAGES, [1]),
        ("Yes [^a].\n\n[^a]: faq.md", FILES, [1]),
        ("Yes [1] [2].\n\nSources: [1] FAQ, [2] Handbook", FILES, [1, 0]),
        ("Yes [1] [2].\n\n## References\n1. faq.md\n2. Some notes", FILES, [1, UNRESOLVED]),
    ],
)
def test_resolving(answer, sources, expected):
    assert cited(answer, sources) == expected


def test_a_folder_has_names_but_no_places():
    assert cited("Yes [1] [9] [faq.md].", FILES, ordered=False) == [UNRESOLVED, UNRESOLVED, 1]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("[1]: https://example.org/a\n[2]: https://example.org/b", PLAIN),
        ("Sources: [1] Handbook; [2] faq.md (p. 3)", FILES),
        ("**Sources:**\r\n\r\n- handbook.pdf\r\n- faq.md", FILES),
        ("### References\n1. [Parking guide](https://example.org/parking)", PAGES),
        ("Sources: [1], [3]", PLAIN),
    ],
)
def test_a_footer_is_set_aside_and_holds_no_marks(text, sources):
    answer = f"It is £2 [1].\n\n{text}\n\nDogs are welcome."
    assert footer(answer, sources) == [text]
    assert found(answer, sources) == [("[1]", "1")]


@pytest.mark.parametrize(
    "text",
    [
        "[^1]: Parking is free on Sundays.",
        "[1] Handbook, which says that parking is free",
        "Sources: [1] prices.pdf",
        "Sources: [9]",
        "Source: the river Aln",
        "Sources:\n- [Parking is free](https://example.org/parking)",
        "Sources: [parking is free]",
        "[1]",
    ],
)
def test_a_footer_hides_no_claim_and_no_invented_source(text):
    assert footer(f"It is £2.\n\n{text}", FILES) == []


PIECES = [
    *"[]()【】†^`,-:.!\n\\ ¹²0123",
    *("[1]", "[2, 3]", "](", "```", "<sup>", "</sup>", "Source", "Sources:", "\nSources:\n", "doc"),
    *("faq.md", "https://example.org/hours", " zebra ", " zebra ", "kb-104", "٣", "9" * 12),
]


def test_marks_are_ordered_resolvable_and_never_cover_a_word_of_a_claim():
    choose, total = random.Random(0), 0
    for _ in range(3000):
        answer = "".join(choose.choices(PIECES, k=choose.randint(1, 25)))
        sources = choose.choice([PLAIN, FILES, PAGES, IDS, [(answer, answer[:9])]])
        marks = find_marks(answer, sources)
        spans = sorted([(mark.start, mark.end) for mark in marks] + footer_spans(answer, sources))
        assert all(0 <= start < end <= len(answer) for start, end in spans)
        assert all(a[1] <= b[0] for a, b in pairwise(spans)), answer
        if len(sources) > 1:
            assert not any(" zebra " in answer[start:end] for start, end in spans), answer
        for mark, each in zip(marks, resolve(marks, answer, sources), strict=True):
            assert len(each) == len(mark.keys) > 0
            assert set(each) <= {MISSING, UNRESOLVED, *range(len(sources))}
        total += len(marks)
    assert total > 500


@pytest.mark.parametrize(
    "piece",
    ["[", "(", "[1]", "[1](", "`", "` ``", " ", "\n", "<sup>", "¹", "[1]: a\n", "http://", "id: "],
)
def test_time_is_linear(piece):
    def seconds(length):
        text = piece * (length // len(piece))
        started = time.process_time()
        cited(text, [(text, None), ("[1] " + text, "a.txt")])
        return time.process_time() - started

    assert seconds(40_000) < 24 * seconds(5_000) + 0.05
