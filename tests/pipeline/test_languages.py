"""Other languages, with the real multilingual model. ``small`` stands for every English preset."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from conftest import cli, made_up_rows, serving, write_jsonl

import entails
from entails.encoder.cache import cache_root
from entails.report.pages import check_page

SHOP = "Der Laden öffnet um 9 Uhr. Die Lieferung kostet 1.234,50 €. Sonntags ist geschlossen."
ENGLISH = "The shop opens at 9 am. Delivery costs €1,234.50. It is closed on Sundays."
RIGHT, WRONG = "Die Lieferung kostet 1234,50 Euro.", "Die Lieferung kostet 2.780 Euro."
FILLER = [
    f"The {who} {did} near the {where}."
    for who in ("farmer", "pilot", "teacher", "sailor", "painter", "miner")
    for did in ("washed a boat", "lost a ladder", "sang all night", "planted beans", "fell asleep")
    for where in ("river", "church", "quarry", "school")
]


@pytest.mark.parametrize(
    ("code", "source", "right", "wrong", "marked"),
    [
        ("de", SHOP, RIGHT, WRONG, "2.780"),
        ("de", ENGLISH, RIGHT, WRONG, "2.780"),
        ("en", SHOP, "Delivery costs €1,234.50.", "Delivery costs €2,780.", "2,780"),
        ("zh", "本店九点开门。会员年费为3万元。", "会员年费是30,000元。", "会员年费是8000元。", "8000"),
        ("ar", "يفتح المتجر صباحاً. رسوم التوصيل ٢٥ ريالاً.", "رسوم التوصيل 25 ريالاً.", "رسوم التوصيل ٤٠ ريالاً.", "٤٠"),
        ("hi", "दुकान सुबह खुलती है। डिलीवरी का शुल्क ₹50 है।", "डिलीवरी का शुल्क ₹५० है।", "डिलीवरी का शुल्क ₹९० है।", "९०"),
    ],
)  # fmt: skip
def test_an_answer_is_checked_in_its_own_language(small, code, source, right, wrong, marked):
    good, bad = (small.check(answer, [source]) for answer in (right, wrong))
    assert (good.language, good.entailed, bad.language, bad.entailed) == (code, True, code, False)
    [claim] = bad.claims
    assert all(wrong[mark.start : mark.end] == mark.text for mark in claim.marks)
    assert any(marked in mark.text and len(mark.text) < len(wrong) - 4 for mark in claim.marks)
    assert [source[e.start : e.end] for e in claim.evidence] == [e.text for e in claim.evidence]


def test_plain_pairs_compare_local_numbers_by_value(small):
    assert small.judge("这家公司有3万名员工。", "这家公司有30,000名员工。").entailed
    verdict = small.judge("Le chat dort sur le canapé.", "Le chat court dans le jardin.")
    assert (verdict.label, verdict.language) == ("contradiction", "fr")


def test_a_foreign_sentence_in_an_english_answer_is_judged(small):
    answer = "The shop opens at 9 am, and it is closed on Sundays. Die Lieferung kostet 15 Euro."
    verdict = small.check(answer, [ENGLISH])
    assert [claim.entailed for claim in verdict.claims] == [True, False]


@pytest.mark.parametrize(
    ("fact", "answer"),
    [
        ("Guests may keep their dogs in the rooms.", "Gäste dürfen ihre Hunde im Zimmer behalten."),
        ("Guests may keep their dogs in the rooms.", "客人可以把狗留在房间里。"),
        ("Гости могут держать собак в номерах.", "Гости могут держать собаку в номере."),
    ],
)
def test_a_fact_is_found_in_a_long_source(small, fact, answer):
    verdict = small.check(answer, [" ".join([*FILLER[:70], fact, *FILLER[70:]])])
    assert verdict.entailed
    assert fact in [evidence.text for evidence in verdict.claims[0].evidence]


def test_citations_are_checked(small):
    sources = ["Die Lieferung kostet 12 Euro.", "Sonntags bleibt der Laden geschlossen."]
    right, wrong = (small.check(f"Die Lieferung kostet 12 Euro [{n}].", sources) for n in (1, 2))
    assert right.entailed
    assert wrong.claims[0].miscited


MIXED = [([ENGLISH], "The shop opens at 9 am."), ([SHOP], WRONG), ("Die Lieferung kostet 1.234,50 €.", RIGHT), (ENGLISH, "It is shut on Sundays.")]  # fmt: skip


def test_a_mixed_batch_gives_each_row_its_own_verdict(small):
    alone = [small.judge(*pair) for pair in MIXED]
    assert [verdict.language for verdict in alone] == ["en", "de", "de", "en"]
    assert list(pickle.loads(pickle.dumps(small)).judge_many(MIXED)) == alone
    assert entails.load("multilingual").judge(*MIXED[1]) == alone[1]
    strict = replace(small, threshold=0.9999)
    assert alone[2].entailed and not strict.judge(*MIXED[2]).entailed


def test_a_stream_with_no_spaces_yields_each_claim_as_it_ends(small):
    answer, sent = "本店九点开门。会员年费是8000元。周日休息。", []
    chunks = (sent.append(letter) or letter for letter in answer)
    claims = small.check_stream(chunks, ["本店九点开门。会员年费为3万元。周日休息。"])
    found = [(claim.text, claim.entailed, len(sent)) for claim in claims]
    assert [each[:2] for each in found] == [
        ("本店九点开门。", True),
        ("会员年费是8000元。", False),
        ("周日休息。", True),
    ]
    assert found[0][2] < 12


def test_characters_that_the_model_lacks_never_pass(small):
    with pytest.raises(entails.InputError, match="does not know"):
        small.check("名字是龘靐齉。", ["名字是爩麤灪。"])


def test_predict_says_once_that_it_hands_over(tmp_path):
    rows = [{"text": text, "hypothesis": answer} for text, answer in MIXED]
    log, out = write_jsonl(tmp_path / "log.jsonl", rows), tmp_path / "out.jsonl"
    done = cli("predict", log, "--output", out, "--model", "small")
    assert done.stderr.count("'multilingual' model") == 1
    languages = [json.loads(line)["language"] for line in out.read_text("utf-8").splitlines()]
    assert languages == ["en", "de", "de", "en"]


def test_an_audit_and_a_cluster_hand_over_too(tmp_path):
    from distributed import LocalCluster

    answers = [(SHOP, RIGHT), (ENGLISH, "It is closed on Sundays."), (SHOP, WRONG)]
    log = write_jsonl(tmp_path / "log.jsonl", [{"sources": [s], "answer": a} for s, a in answers])
    tally = json.loads(cli("audit", log, "--json").stdout)
    assert (tally["supported"], tally["unsupported"], tally["errors"]) == (2, 1, 0)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        remote = cli("predict", log, "--scheduler", cluster.scheduler_address).stdout
    found = [(row["language"], row["entailed"]) for row in map(json.loads, remote.splitlines())]
    assert found == [("de", True), ("en", True), ("de", False)]


def test_offline_with_no_copy_only_the_foreign_request_fails(small, tmp_path, monkeypatch):
    small.judge(*MIXED[0])
    cache = tmp_path / "cache"
    cache.mkdir()
    for graph in cache_root().glob("nli-deberta-v3-xsmall-*"):
        (cache / graph.name).symlink_to(graph)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path, "ENTAILS_CACHE": cache}
    for name, value in offline.items():
        monkeypatch.setenv(name, str(value))
    with serving("--model", "small") as (address, _):
        english, foreign = (
            httpx.post(f"{address}/v1/check", json={"answer": a, "sources": s}, timeout=60)
            for s, a in MIXED[:2]
        )
    assert english.json()["language"] == "en"
    assert "hf download MoritzLaurer/mDeBERTa" in foreign.json()["error"]


def test_a_judge_trained_from_a_preset_still_hands_over(small, tmp_path, caplog):
    foreign = {"text": SHOP, "hypothesis": RIGHT, "label": "entailment"}
    training = entails.train([*made_up_rows(12), foreign], small, folds=2)
    assert training.pairs == 12 and "Left out 1 of 13" in caplog.text
    training.save(tmp_path / "judge")
    assert entails.load(tmp_path / "judge").check(RIGHT, [SHOP]).language == "de"


def test_the_multilingual_preset_learns_from_other_languages():
    rows = [
        (text, f"Die Lieferung kostet {said} Euro.", "entailment" if said == price else "neutral")
        for price in range(11, 15)
        for said in (price, price + 40)
        for text in (f"Die Lieferung kostet {price} €.", [f"Wir liefern für {price} €."])
    ]
    assert entails.train(rows, "multilingual", folds=2).accuracy > 0.7


@pytest.mark.parametrize("saved", ["format-1", "format-2"])
def test_an_older_judge_names_the_language(saved):
    judge = entails.load(Path(__file__).parents[1] / "data" / saved)
    with pytest.raises(entails.InputError, match="German"):
        judge.judge(SHOP, RIGHT)


def test_right_to_left_text_runs_from_the_right(small, page, tmp_path):
    answer, source = "رسوم التوصيل ٤٠ ريالاً.", "رسوم التوصيل ٢٥ ريالاً."
    html = check_page(small.check(answer, [source]), answer, [entails.Document(source)], "small")
    (path := tmp_path / "page.html").write_text(html, "utf-8")
    page.goto(path.as_uri())
    for selector in (".said", "blockquote p", ".answer .prose", ".sources .prose"):
        assert page.locator(selector).first.evaluate("e => getComputedStyle(e).direction") == "rtl"
