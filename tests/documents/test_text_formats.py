import csv
import html
import io
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import said, said_by

import entails
from entails.documents.files import parse_document
from entails.documents.inline import tidy

YORK = "The Stores of York is 7. The Staff of York is 35."
HEAD = "<tr><th>City<th>Stores<th>Staff"


@pytest.mark.parametrize(
    ("markup", "last"),
    [
        (f"<table>{HEAD}<tr><td>York<td colspan=2>7</table>", "The Stores of York is 7. The Staff of York is 7."),
        (f"<table>{HEAD}<tr><td>Leeds<td rowspan=2>7<td>9<tr><td>York<td>35</table>", YORK),
        (f"<table>{HEAD}<tr><td>Leeds<td rowspan=0>7<td>9<tr><td>York<td>35</table>", YORK),
        (f"<table><tr><th colspan=3>Shops{HEAD}<tr><td>York<td>7<td>35</table>", f"Shops: {YORK}"),
        (f"<table><caption>Shops</caption>{HEAD}<tr><td>York<td>7<td>35</table>", f"Shops: {YORK}"),
        (f"<table>{HEAD}<tr><td colspan=3>Shut<tr><td>York<td><p>7<td>35</table>", f"Shut: {YORK}"),
        (f"<table><tr><td>Menu.<td><table>{HEAD}<tr><td>York<td>7<td>35</table></table>", YORK),
        (f"<table>{HEAD}<tr><td>York<td><s>9</s><td>35</table>", "The Staff of York is 35."),
        (f"<table>{HEAD}<tr><td>York<td style='visibility:hidden'>9<td>35</table>", "The Staff of York is 35."),
        ("<table><tr><th rowspan=2>City<th colspan=2>2024<tr><th>Q1<th>Q2<tr><td>York<td>7<td>8</table>", "The 2024 Q1 of York is 7. The 2024 Q2 of York is 8."),
        ("<table><tr><th>Name<td>Ann<tr><th>Town<td>York</table>", "Town: York."),
        ("<h2>Myths</h2><p>One.<ul><li>Two<ul><li>Three</ul></ul>", "Myths: One. Two: Three"),
        ("<p><b>Myths</b></p><p>One.</p><p>Two.</p>", "Myths: Two."),
        ("<dl><dt>Excluded<dd>Flood<dd>Theft</dl>", "Excluded: Theft"),
        ("<p>It seats 120<sup><a href=#3>3</a></sup> in 40 m<sup>2</sup>.", "It seats 120 [3] in 40 m^2."),
        ("<p>Pay <del>$90</del> <i style='text-decoration: line-through'>$80</i> $35.", "Pay $35."),
        ("<div style='display: flex'><span>7</span><span>35</span></div>", "7 35"),
        ("<p>It is 3<del>4</del><ins>5</ins>.", "It is 35."),
        ("<p>Yes.<p hidden>No.<div style='DISPLAY : none'><p>No.</div><dialog>No.</dialog>", "Yes."),
        ("<p>Yes.<p class='a b'>No.<p id=c>No.<style>p.b, #c {display: none}</style>", "Yes."),
        ("<style>@media print {.a {display: none}}</style><p>One.<p class=a>Two.", "Two."),
        ("<style>.a {display: none} .a.on {display: block}</style><p>One.<p class='a on'>Two.", "Two."),
        ("<p>One.</html><p># 2 is *not* ~~a~~ &lt;b&gt;", "# 2 is *not* ~~a~~ <b>"),
        ("<div>" * 3000 + "Deep." + "<p hidden>No.", "Deep."),
    ],
)  # fmt: skip
def test_html_is_read_as_a_browser_shows_it(markup, last):
    assert said_by(markup, "a.html")[-1] == last
    assert said(f"<!doctype html>{markup}")[-1] == last


@pytest.mark.parametrize(
    ("declared", "encoding", "words"),
    [
        ("windows-1251", "cp1251", "Цена"),
        ("iso-8859-15", "iso8859_15", "€35"),
        ("iso-8859-1", "cp1252", "€35"),
        ("shift_jis", "shift_jis", "東京"),
        ("windows-1252", "utf-8", "€35"),
        ("utf-8", "utf-16", "€35"),
        ("no-such-thing", "cp1252", "£35"),
    ],
)
def test_a_page_is_read_in_the_charset_it_declares(declared, encoding, words):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}"><p>{words}'
    assert said_by(page.encode(encoding), "a.html") == [words]


@given(
    st.text("abc 5£€éñ™“”°", min_size=1, max_size=8).map("a{}".format),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_short_file_is_read_in_any_usual_encoding(text, encoding):
    content = text.encode(encoding)
    if encoding == "cp1252" and "\ufffd" not in content.decode(errors="replace"):
        text = content.decode()  # These bytes are UTF-8 too.
    assert parse_document(content, "a.txt").text == text


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nCity;Stores;Staff\r\nLeeds;4,5;90\r\nYork;7;35\r\n",
        "Report, 4 May\nCity,Stores,Staff\nLeeds,4,90\nYork,7,35",
        "Report,,\nBy,Ann,\n,,\nCity,Stores,Staff\nLeeds,4,90\n\nYork,7,35\nSource: us",
        ",City,Stores,Staff\n,York,7,35",
        'City,Stores,Staff\n"Leeds,4,90\nYork,7,35',
        "City\tStores\tStaff\nLeeds\t4\t90\nCity\tStores\tStaff\nYork\t7\t35",
        "Item,Price,Stock\nDesk,90,4\n\nCity,Stores,Staff\nYork,7,35",
        "Item,Price,,City,Stores,Staff\nDesk,90,,York,7,35",
        f"City,Stores,Staff\nLeeds,{'long ' * 30_000},90\nYork,7,35",
    ],
    ids=range(9),
)
def test_a_value_stays_under_its_own_header(text):
    assert any(passage.endswith(YORK) for passage in said_by(text, "a.csv"))


@pytest.mark.parametrize("top", ["City,2023,,2024,\n,", ",2023,,2024,\nCity,"])
def test_a_header_of_two_rows_names_each_column_in_full(top):
    found = said_by(f"{top}Q1,Q2,Q1,Q2\nYork,,6,,8", "a.csv")
    assert found[-1] == "The 2023 Q2 of York is 6. The 2024 Q2 of York is 8."


def test_a_table_with_no_header_is_given_none():
    assert said_by("Leeds,4,90\nYork,7,35", "a.csv")[-1] == "York: 7. York: 35."


def test_a_row_with_a_cell_too_many_is_named():
    with pytest.warns(UserWarning, match="line 3 has more cells than the header"):
        found = said_by("Item,Price,Stock\nLamp,9,2\nDesk,1,250,4\n", "a.csv")
    assert found[-1] == "Desk: 1. Desk: 250. Desk: 4."


WORDS = st.text('ab1 ,;|"*_<>&\\\n#`[]()', max_size=10).map("x{}x".format)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_cell_reads_the_same_from_csv_and_html(values, separator):
    rows = [("Name", "Left", "Right"), *((f"n{n}", *pair) for n, pair in enumerate(values))]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    markup = "".join("<tr>" + "".join(f"<td>{html.escape(c)}" for c in row) for row in rows)
    expected = [f"The Left of {n} is {tidy(a)}. The Right of {n} is {tidy(b)}." for n, a, b in rows]
    for content, name in ((file.getvalue(), "a.csv"), (f"<table>{markup}</table>", "a.html")):
        assert said_by(content, name)[1:] == expected[1:]


TAGS = "p div table tr td th ul li b sup pre h2 br thead caption dd".split()
SOUP = [*map("<{}>".format, TAGS), *map("</{}>".format, TAGS), "<td rowspan=3>", "<td colspan=2>"]


@given(st.lists(st.sampled_from([*SOUP, *[None] * 12]), max_size=40))
def test_no_word_is_lost_in_any_soup_of_tags(soup):
    markup = "".join(tag or f" word{n}x " for n, tag in enumerate([*soup, None]))
    found = " ".join(said_by(markup, "a.html"))
    assert all(f"word{n}x" in found for n, tag in enumerate(soup) if tag is None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>She denied that</i>\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n{\\an8}Leeds has\r\n35\r\n\r\n3\r\n00:00:03,000 --> 00:00:04,000\r\nshops.\r\n"),
        ("a.vtt", "WEBVTT\n\nNOTE It has.\n\nintro\n00:01.000 --> 00:02.000 align:start\nShe<00:01.500><c> denied that</c>\n\nNOTE\nIt has.\n\n00:02.000 --> 00:03.000\nShe denied that\nLeeds has 35&nbsp;shops.\n"),
    ],
)  # fmt: skip
def test_a_sentence_runs_on_from_cue_to_cue(name, text):
    assert said_by(text, name) == ["She denied that Leeds has 35 shops."]


def test_captions_keep_their_speakers():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>I agree\n\n00:02.000 --> 00:03.000\n<v Bo>I don't"
    assert said_by(text, "a.vtt") == ["Ann: I agree", "Bo: I don't"]


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
def test_mail_is_read_with_its_attachments(transfer):
    message = EmailMessage()
    message["Subject"] = "Café fee"
    message.set_content("It is $90.")
    message.add_alternative("<p>It is <s>$90</s> €1250.", "html", "iso-8859-15", transfer)
    message.add_attachment("City,Stores,Staff\nYork,7,35", "csv", filename="a.csv")
    message.add_attachment(b"\xff\xd8", "image", "jpeg", filename="b.jpg")
    with pytest.warns(UserWarning, match=r"b\.jpg"):
        found = said_by(bytes(message), "a.eml")
    assert found[:2] + found[-1:] == [
        "Subject: Café fee",
        "It is €1250.",
        f"Attachment a.csv: {YORK}",
    ]


@pytest.mark.parametrize("ending", ["\r\n", "\r", " \n"])
def test_a_soft_line_break_in_mail_splits_no_number(ending):
    mail = "Content-Transfer-Encoding: quoted-printable\n\nIt is $1=\n250.".replace("\n", ending)
    assert said_by(mail.replace("\n \n", "\n\n"), "a.eml") == ["It is $1250."]


def test_flowed_mail_is_joined():
    mail = "Content-Type: text/plain; format=flowed\n\nShe denied \nLeeds \nWill close."
    assert said_by(mail, "a.eml") == ["She denied Leeds Will close."]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "a.xls", "old Office file"),
        (b"{\\rtf1 Hi}", "a.txt", "Rich Text"),
        (b"PK\x03\x04", "a.xlsx", "damaged"),
        (b"Hello", "a.pdf", "damaged"),
        (b"<p hidden>Hello", "a.html", "is empty"),
        (b"<table>" + b"<tr><td colspan=1000 rowspan=999>a<td>b" * 200, "a.html", "limit of 2,000,000"),
    ],
    ids=range(6),
)  # fmt: skip
def test_what_cannot_be_read_is_refused_with_its_cause(content, name, message):
    with pytest.raises(entails.InputError, match=message):
        parse_document(content, name)


def test_broken_json_is_named():
    with pytest.warns(UserWarning, match="read as plain text"):
        assert said_by('{"fee": 35', "a.json") == ['{"fee": 35']
