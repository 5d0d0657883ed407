import json
import os
import random
import stat
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, cli, made_up_rows

import entails
from entails.documents.files import SkippedInputWarning
from entails.evidence.across_languages import ForeignSearch
from entails.runs import disk_index

ANSWER = "The depot opened in 1987. York has 7 stores. The pro plan has 35 seats."


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTAILS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for number in range(12):
        lines = (row["text"] for row in made_up_rows(240, number))
        (docs / f"{number}.md").write_text(f"# Shed café {number}\n\n" + " ".join(lines), "utf-8")
    (docs / "depot.html").write_text("<h1>Depot</h1>\n<p>The depot opened in 1987.</p>")
    (docs / "stores.csv").write_text("City,Stores\nYork,7\nLeeds,9\n")
    (docs / "plans.json").write_text('{"plans": {"pro": {"seats": 35, "tags": ["a b", "c"]}}}')
    (tmp_path / "answer.md").write_text(ANSWER)
    return docs


def opened(folder):
    index = entails.DiskIndex()
    return index.sources(index.read(folder))


def records(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def check(folder):
    return ["check", folder.parent / "answer.md", "-s", folder, "-m", "classic", "--json"]


def test_a_second_run_parses_and_cuts_nothing_and_finds_the_same(folder, classic, monkeypatch):
    plain = entails.Sources(entails.read_sources(folder))
    expected = classic.check(ANSWER, plain)
    assert classic.check(ANSWER, opened(folder)) == expected
    monkeypatch.delattr("entails.runs.disk_index.parse_noting_skips")
    for name in ("passages", "postings", "prevailing"):
        monkeypatch.delattr(f"entails.evidence.index.{name}")
    again = opened(folder)
    assert classic.check(ANSWER, again) == expected
    assert again.documents == plain.documents
    assert again.passages[-3:] == plain.passages[-3:]
    assert list(again.passages) == plain.passages


def test_no_change_to_the_folder_goes_unseen(folder, classic):
    classic.check(ANSWER, opened(folder))
    page, before = folder / "depot.html", (folder / "depot.html").stat()
    page.write_text(page.read_text().replace("1987", "1978"))
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    changes = [
        lambda: None,
        lambda: (folder / "stores.csv").rename(folder / "stores.txt"),
        lambda: (folder / "0.md").unlink(),
        lambda: (folder / "new.txt").write_text("The depot opened in 1987."),
    ]
    for change in changes:
        change()
        expected = classic.check(ANSWER, entails.read_sources(folder))
        assert classic.check(ANSWER, opened(folder)) == expected


def test_other_code_makes_its_own_records(folder, cache, monkeypatch):
    opened(folder)
    count = len(records(cache))
    monkeypatch.setattr(disk_index, "_code", lambda: b"another version")
    opened(folder)
    assert len(records(cache)) == 2 * count


def test_a_files_warnings_are_given_every_time(folder):
    (folder / "broken.json").write_text('{"seats": 35')
    for _ in range(2):
        with pytest.warns(SkippedInputWarning, match=r"broken\.json: it is not a valid JSON"):
            entails.DiskIndex().read(folder)


def test_damaged_records_are_made_again(folder, cache, classic):
    expected, chance = classic.check(ANSWER, opened(folder)), random.Random(0)
    whole = {path: path.read_bytes() for path in records(cache)}
    for damage in (
        lambda held: held[: chance.randrange(len(held))],
        lambda held: held[:-1] + bytes([held[-1] ^ 1]),
        lambda held: chance.choice([*whole.values()]),
    ):
        for path, held in whole.items():
            path.write_bytes(damage(held))
        assert classic.check(ANSWER, opened(folder)) == expected
        assert {path: path.read_bytes() for path in records(cache)} == whole


def test_it_stays_in_its_limit_and_drops_what_is_old(folder, cache, monkeypatch, caplog):
    opened(folder)
    full = entails.DiskIndex().size()
    monkeypatch.setenv("ENTAILS_INDEX_MB", str(1.5 * full / 1e6))
    for number in range(3):
        (folder / "new.txt").write_text(f"Edition {number}.")
        opened(folder)
        assert full <= sum(p.stat().st_size + 4096 for p in records(cache))
        assert sum(p.stat().st_size for p in records(cache)) <= 1.5 * full
    assert not caplog.text

    monkeypatch.setenv("ENTAILS_INDEX_MB", "0.05")
    assert len(opened(folder).documents) == 16
    assert 0 < sum(path.stat().st_size for path in records(cache)) <= 50_000
    assert caplog.text.count("Raise ENTAILS_INDEX_MB") == 1

    monkeypatch.delenv("ENTAILS_INDEX_MB")
    for path in (old := records(cache)):
        os.utime(path, (0, time.time() - 31 * 86_400))
    entails.DiskIndex().sources("Some other text. " * 7000)
    assert not any(map(Path.exists, old))


def test_a_cache_that_cannot_be_used_costs_only_time(folder, cache, tmp_path, caplog):
    cache.mkdir()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    entails.DiskIndex().folder.symlink_to(elsewhere)
    assert len(opened(folder).documents) == 15
    assert not list(elsewhere.iterdir())
    assert "is not a folder of your own" in caplog.text


def test_runs_at_once_agree_and_leave_only_private_files(folder, cache):
    expected = cli(*check(folder), "--no-index").stdout
    assert not cache.exists()
    runs = [
        subprocess.Popen([*COMMAND, *check(folder)], stdout=subprocess.PIPE, text=True, umask=0)
        for _ in range(3)
    ]
    assert [run.communicate()[0] for run in runs] == [expected] * 3
    assert json.loads(expected)["claims"][0]["evidence"][0]["line"] == 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in records(cache)} == {0o600}
    assert stat.S_IMODE(entails.DiskIndex().folder.stat().st_mode) == 0o700
    assert ": 0.0 MB" not in cli("index").stdout
    assert ": 0.0 MB" in cli("index", "--clear").stdout
    assert not records(cache)


def test_what_is_small_or_piped_or_unwanted_is_not_kept(folder, cache, monkeypatch):
    opened(folder / "depot.html")
    long = b"The depot opened in 1987. York has 7 stores. The pro plan has 35 seats.\n" * 2000
    cli("check", folder.parent / "answer.md", "-s", "-", "-m", "classic", stdin=long)
    monkeypatch.setenv("ENTAILS_INDEX_MB", "0")
    opened(folder)
    assert not cache.exists()
    monkeypatch.setenv("ENTAILS_INDEX_MB", "lots")
    assert "ENTAILS_INDEX_MB is a number" in cli(*check(folder), code=2).stderr


def test_one_foreign_file_is_embedded_once_and_the_rest_only_in_part(folder):
    fact = "Die Bibliothek wurde nach einer langen Renovierung wieder eröffnet."
    (folder / "de.txt").write_text(fact, "utf-8")
    claim, embedded = "The library reopened after a long renovation.", []

    def embed(texts):
        embedded.extend(texts)
        return np.array(
            [[text in (fact, claim), text not in (fact, claim)] for text in texts], "f4"
        )

    for _ in range(2):
        sources = opened(folder)
        [best, *_] = ForeignSearch("en", embed).select(sources, claim).cover
        assert sources.passages[best].text == fact
    assert embedded.count(fact) == 1
    assert len(embedded) < len(sources.passages) / 10
