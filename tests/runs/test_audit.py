import json
import random
import re
import shlex
import tracemalloc
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import cli, made_up_rows, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import binomtest

import entails
from entails.core.verdict import Citation, Claim, Evidence, Mark, Verdict
from entails.evaluation import audit as records
from entails.evaluation import audit_tally
from entails.report.audit_text import markdown
from entails.report.junit import junit_xml

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = "The shop opens at 9."
COUNTS = ("rows", "supported", "unsupported", "abstained", "errors", "rate")


def verdict_for(score, answer, miscited=False):
    """An abstention, if the score is None."""
    if score is None:
        return Verdict(entails.Label.ENTAILMENT, True, 1.0, {}, (), abstained=True)
    label = entails.Label("entailment" if score >= 0.5 else "neutral")
    claim = Claim(
        text=answer,
        start=0,
        end=len(answer),
        label=label,
        score=score,
        probabilities={"entailment": score},
        evidence=(Evidence(0, 0, len(SOURCE), SOURCE),),
        judged_as=answer,
        marks=() if score >= 0.5 else (Mark(0, 3, answer[:3], score),),
        citations=(Citation(0, 3, None, False),) * miscited,
        miscited=miscited,
    )
    return Verdict(label, score >= 0.5, score, {"entailment": score}, (claim,))


def judged(name, score, answer="The shop opens early.", miscited=False, **cells):
    """A row as predict writes it."""
    verdict = replace(verdict_for(score, answer, miscited), id=str(name))
    return verdict.to_dict() | {"sources": [SOURCE], "answer": answer} | cells


def log_of(scores):
    return [judged(f"r{number}", score) for number, score in enumerate(scores)]


def counts(audit):
    return tuple(getattr(audit, name) for name in COUNTS)


@pytest.fixture
def five(tmp_path):
    rows = [
        judged("a", 0.9, release="old"),
        judged("b", 0.3, release="new", miscited=True),
        judged("c", None, release="new"),
        judged("d", 0.1, release="new"),
        judged("e", 1.0),
    ]
    return write_jsonl(tmp_path / "five.jsonl", rows)


def test_verdicts_are_counted_with_no_model(five):
    done = cli("audit", five, "--json", "--by", "Release", "--model", "there-is-none")
    result = json.loads(done.stdout)
    assert [result[name] for name in (*COUNTS, "miscited")] == [5, 2, 2, 1, 0, 0.5, 1]
    assert result["interval"] == pytest.approx(binomtest(2, 4).proportion_ci(method="wilson"))
    assert [row["id"] for row in result["worst"]] == ["d", "b"]
    assert [(name, c["rows"], c["rate"]) for name, c in result["by"]["Release"].items()] == [
        ("new", 3, 0),
        ("(none)", 1, 1),
        ("old", 1, 1),
    ]
    assert [at for at, count in enumerate(result["histogram"]) if count] == [2, 6, 18, 19]


def test_a_verdict_is_read_back_whole(five):
    kept = entails.audit(five).kept
    assert [row.id for row in kept] == list("dbaec")
    assert kept[1].verdict == replace(verdict_for(0.3, kept[1].answer, miscited=True), id="b")


def test_exit_status(five):
    assert "Passed" in cli("audit", five, "--fail-under", 0.5).stdout
    assert "50.0%, is under" in cli("audit", five, "--fail-under", 0.51, code=1).stdout
    assert "write 0.9" in cli("audit", five, "--fail-under", 90, code=2).stderr
    assert "is also an input" in cli("audit", five, "--junit", five, code=2).stderr
    with five.open("a") as file:
        file.write("{broken\n")
    done = cli("audit", five, "--json", "--fail-under", 0.9, code=2)
    assert json.loads(done.stdout)["errors"] == 1
    assert "line 6: the JSON is broken" in done.stderr
    cli("audit", five, "--max-errors", 0.2)


def test_a_gate_with_nothing_to_go_on_fails(tmp_path):
    silent = log_of([None, None])
    assert counts(entails.audit(silent)) == (2, 0, 0, 2, 0, None)
    assert entails.audit(silent).passed
    assert not entails.audit(silent, fail_under=0).passed
    assert not entails.audit(silent, baseline=log_of([0.9, 0.9])).passed
    assert not entails.audit([judged("x", 0.9)], baseline=[judged("y", 0.9)]).passed
    assert not entails.audit(log_of([0.9, None]), fail_under=0.9, max_abstained=0.4).passed
    for empty in ([], write_jsonl(tmp_path / "empty.jsonl", [])):
        with pytest.raises(entails.InputError, match="holds no pairs"):
            entails.audit(empty, fail_under=0.5)
    with pytest.raises(entails.InputError, match="No row of the baseline"):
        entails.audit(silent, baseline=[{"rows": 5, "rate": 0.5}])


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_predicts_output_gives_the_same_audit(kind, classic, tmp_path):
    rows = [
        {
            "id": r["id"],
            "evidence": r["text"],
            "answer": f"- {r['hypothesis']}",
            "label": r["group"],
        }
        for r in made_up_rows(12)
    ]
    rows[0]["answer"] = ""
    log, out = write_jsonl(tmp_path / "log.jsonl", rows), tmp_path / f"out.{kind}"
    cli("predict", log, "-m", "classic", "-o", out, code=2)
    fresh, stored = entails.audit(log, classic, by="label"), entails.audit(out, by="label")
    assert (fresh.model, stored.model, fresh.errors) == ("classic", None, 1)
    assert (counts(stored), stored.by, stored.bad_rows) == (counts(fresh), fresh.by, fresh.bad_rows)
    shown = [
        [(r.id, r.answer, r.sources, r.verdict.score) for r in a.kept] for a in (fresh, stored)
    ]
    assert shown[0] == shown[1]
    assert entails.audit(out, classic, rejudge=True, by="label").kept == fresh.kept


def test_a_table_of_verdicts_saved_by_a_spreadsheet(tmp_path):
    lines = [
        "Topic;Context;Answer;Label;Entailed;Score;Weakest Claim;Evidence",
        "caf\u00e9;It opens.;It opens.;entailment;TRUE;0,9;It opens.;It opens.",
        "cafe\u0301;It opens.;It shuts.;neutral;FALSE;0,2;It shuts.;It opens.",
        "shop;It opens.;Hello!;entailment;TRUE;1;;",
        "shop;It opens.;It opens.;entailment;TRUE;;It opens.;It opens.",
    ]
    (tmp_path / "saved.csv").write_text("\r\n".join(lines), "utf-8-sig")
    result = entails.audit(tmp_path / "saved.csv", by="topic")
    assert (counts(result), result.model) == ((4, 1, 1, 1, 1, 0.5), None)
    assert list(result.by["topic"]) == ["caf\u00e9", "shop"]


def test_rows_with_and_without_verdicts_mix(classic):
    raw = {"sources": [SOURCE], "answer": SOURCE, "error": None, "score": 3}
    result = entails.audit([judged("a", 0.1), raw, judged("b", 7), (SOURCE, SOURCE)], classic)
    assert counts(result)[:5] == (4, 2, 1, 0, 1)
    assert "row 3: the row's verdict is not as predict writes it" in result.bad_rows[0].error


def test_a_verdict_is_never_shown_beside_other_texts():
    result = entails.audit([judged("a", 0.1) | {"sources": ["Something else."]}])
    assert (result.unsupported, result.kept[0].answer) == (1, "")
    assert "--text-column" in result.notes[-1]


def test_answers_with_no_sources_are_remarked_on():
    assert "--text-column system" in entails.audit([judged("a", None, sources=[])]).notes[-1]


def test_options_that_stored_verdicts_cannot_meet_are_refused(five, tmp_path):
    assert "--rejudge" in cli("audit", five, "--threshold", 0.2, code=2).stderr
    out = tmp_path / "out.jsonl"
    assert "--rejudge" in cli("audit", five, "-m", "classic", "-o", out, code=2).stderr


def test_a_run_resumes(tmp_path):
    """A row that does not end is a break in the stream, which stops the first run."""
    rows, out = made_up_rows(9), tmp_path / "out.jsonl"
    arguments = ("audit", "-", "-m", "classic", "--json", "-o", out)
    cli(*arguments, stdin=json.dumps(rows[:6])[:-1].encode(), code=2)
    done = cli(*arguments, stdin=json.dumps(rows).encode())
    assert "Resuming after 6 rows" in done.stderr
    result = json.loads(done.stdout)
    assert (result["rows"], result["model"], result["notes"]) == (9, "classic", [])
    assert result["supported"] == entails.audit(out).supported > 0


def test_on_a_cluster(classic, labelled, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        more = ("--scheduler", cluster.scheduler_address)
        done = cli("audit", labelled, "-m", "classic", "--json", *more)
    assert json.loads(done.stdout)["worst"] == entails.audit(labelled, classic).to_dict()["worst"]


def test_the_example_workflows_command(tmp_path):
    workflow = (EXAMPLES / "audit-workflow.yml").read_text("utf-8")
    words = shlex.split(re.search(r"(?s)run: >\s+entails (.*?)\n +- ", workflow)[1])
    (tmp_path / "evals").mkdir()
    for name, score in ("answers.jsonl", 0.1), ("evals/baseline.jsonl", 0.9):
        write_jsonl(tmp_path / name, log_of([score] * 5 + [0.9] * 45))
    assert "a drop beyond chance" in cli(*words, cwd=tmp_path, code=1).stdout
    assert "Of 50 answers" in (tmp_path / "audit.html").read_text("utf-8")


def test_by_a_path_a_missing_column_and_too_many_values(five, monkeypatch):
    monkeypatch.setattr(audit_tally, "MOST_VALUES", 2)
    rows = [judged(n, 0.9, meta={"user": n}) for n in range(5)]
    by = entails.audit(rows, by="meta.user").by["meta.user"]
    assert {name: c.rows for name, c in by.items()} == {"0": 1, "1": 1, "(other values)": 3}
    for log in (rows, five):
        with pytest.raises(entails.InputError, match="no column 'team'"):
            entails.audit(log, by="team")


@pytest.mark.parametrize(("worse", "better"), [(0, 0), (4, 0), (5, 0), (12, 6), (20, 6), (0, 9)])
def test_only_a_drop_beyond_chance_fails(worse, better):
    old = log_of([0.9] * worse + [0.1] * better + [0.9, 0.1, 0.9])
    new = [*log_of([0.2] * worse + [0.8] * better + [0.9, 0.1, None]), judged("extra", 0.1)]
    random.Random(0).shuffle(new)
    result = entails.audit(new, baseline=old)
    found, changed = result.baseline, worse + better
    p = binomtest(worse, changed, alternative="greater").pvalue if changed else 1
    assert (found.worse, found.better, found.paired) == (worse, better, changed + 2)
    assert (found.only_new, found.only_old, found.newly_abstained) == (1, 0, 1)
    assert (found.p_value, result.passed) == (pytest.approx(p), p >= 0.05)
    assert {change.id for change in found.got_worse} == {f"r{n}" for n in range(worse)}


@pytest.mark.parametrize("name", ["{row}", "{log}-{row}"])
def test_rows_pair_by_question_if_their_ids_say_nothing(name):
    def log(which, asked):
        return [
            judged(name.format(log=which, row=row), score, question=question)
            for row, (question, score) in enumerate(asked, 1)
        ]

    old = log("old", [("When?", 0.9), ("Where?", 0.1), ("Why?", 0.9), ("Why?", 0.1)])
    new = log("new", [("where? ", 0.1), ("Why?", 0.9), ("When?", 0.2), ("Why?", 0.1)])
    found = entails.audit(new, baseline=old).baseline
    assert (found.paired_by, found.paired, found.worse, found.better) == ("question", 4, 1, 0)
    assert (found.got_worse[0].question, found.got_worse[0].before) == ("When?", 0.9)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(4, 3000)), min_size=1, max_size=25))
def test_the_kept_rows_are_the_worst_that_fit(rows):
    log = [judged(n, score, "x" * size) for n, (score, size) in enumerate(rows)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "MOST_KEPT_CHARACTERS", 8000)
        result = entails.audit(log)
    scores = [row.verdict.score for row in result.kept]
    assert scores == sorted(score for score, _ in rows)[: len(rows) - result.left_out]
    assert 0 < sum(len(row.answer) for row in result.kept) <= 8000


def test_memory_does_not_grow_with_the_log(monkeypatch):
    monkeypatch.setattr(records, "MOST_KEPT_CHARACTERS", 20_000)

    def peak(size):
        old, new = ((judged(f"r{n}", n * k % 97 / 97) for n in range(size)) for k in (3, 5))
        tracemalloc.start()
        assert entails.audit(new, baseline=old).baseline.paired == size
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, few, many = map(peak, (10, 500, 2500))
    assert many < few + 50_000


def test_files_for_ci(five, tmp_path):
    xml, summary = tmp_path / "junit.xml", tmp_path / "summary.md"
    cli("audit", five, "--fail-under", 0.9, "--junit", xml, "--markdown", summary, code=1)
    root = ElementTree.parse(xml).getroot()
    assert [root.get(n) for n in ("tests", "failures", "skipped", "errors")] == list("6310")
    failed = [case.get("name") for case in root.iterfind(".//testcase[failure]")]
    assert failed == ["rate", "d", "b"]
    assert summary.read_text("utf-8").startswith("## 50.0% supported: 2 of 4 answers")


PIECES = [*"`|\\\n*<&\0\x1b\ud800\uffff", "```", "<img src=x>", "![a](b)", "]]>", "# ", "word"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_users_text_stays_text(text):
    rows = [
        judged(text, score, f"Yes {text}", question=text, **{f"c{text}": f"v{text}"})
        for score in (0.1, 0.9)
    ]
    result = entails.audit(rows[:1], by=f"c{text}", baseline=rows[1:])
    assert len(ElementTree.fromstring(junit_xml(result).encode()).findall(".//failure")) == 1
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown(result, 10))
    inline = {child.type for token in tokens for child in token.children or ()}
    assert inline <= {"text", "code_inline", "strong_open", "strong_close"}
    kinds = [token.type for token in tokens]
    assert [kinds.count(k) for k in ("fence", "heading_open", "html_block")] == [2, 5, 0]
    last_cell = max(at for at, kind in enumerate(kinds) if kind == "td_open")
    assert tokens[last_cell + 1].content == "0.0–79.3"
