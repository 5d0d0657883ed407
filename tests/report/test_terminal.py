import io
import sys

import pytest
from by_hand import ABSTAINED, MIXED

from entails.report.tables import Table
from entails.report.terminal import print_check, print_judgement, print_tables
from entails.report.wording import reason


def printed(monkeypatch, show, verdict, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    show(verdict)
    return stream.buffer.getvalue().decode(encoding)


def test_a_check_names_doubted_words_citations_working_and_asides(monkeypatch):
    lines = printed(monkeypatch, print_check, MIXED).splitlines()
    for line in (
        "· set aside (asserts nothing)  Happy to help!",
        "    working: 50% of 146 = 73",
        "✗ contradicted  The money arrives within **five working** days.  (chance of support under 1%)",
        "§ miscited  Dogs travel free [1].  (chance of support 10%)",
        "    The citation [1] names source 1, which does not support this.",
        "    read as: Islander, Change of sailing: £21",
        '    in doubt: "cinema"',
        "    The citation [7] names a source that is not there.",
    ):
        assert line in lines
    assert "1 of 5 claims supported, 2 contradicted, 1 miscited, 1 unsupported" in lines[-1]


def test_a_terminal_underlines_the_doubted_words(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "a \x1b[1;4;33mcinema\x1b[0m on" in printed(monkeypatch, print_check, MIXED)


@pytest.mark.parametrize("show", [print_check, print_judgement])
def test_an_abstention_is_not_called_supported(monkeypatch, show):
    text = printed(monkeypatch, show, ABSTAINED)
    assert "abstained  The answer makes no claim" in text
    assert "support" not in text + reason(ABSTAINED)


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_only_unsupported_is_a_question_mark_in_any_encoding(monkeypatch, encoding):
    text = printed(monkeypatch, print_check, MIXED, encoding)
    assert "+ supported" in text
    assert "x contradicted" in text
    assert text.count("?") == text.count("? unsupported") == 1


def test_the_reason_has_the_doubted_words_and_the_wrong_citation():
    text = reason(MIXED)
    assert 'in doubt: "cinema"' in text
    assert "names source 1, which does not support this" in text
    assert "£73" not in text


def test_columns_line_up_beside_wide_characters(monkeypatch):
    table = Table("By shop", ["shop", "rows"], [["東京店", "3"], ["Leeds", "12"]])
    lines = printed(monkeypatch, print_tables, [table]).splitlines()
    assert lines[1:4] == ["shop    rows", "東京店     3", "Leeds     12"]
