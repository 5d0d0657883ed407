import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entails.report.highlight import Span, excerpt, whole
from entails.report.markdown import layout

PIECES = [
    *"**|*|_|`|~~|# |> |- |1. |2) |[|]|](|)|![|```|---|\\|&amp;|<b>|<script>|javascript:x".split(
        "|"
    ),
    *["|", "\\|", "|---|---|", " ", "    ", "\t", "\n", "\n\n", "\r\n", "\0", '"', "é", "🙂"],
    *["1", "12", "cat", "cat", "dog", "http://a.b/cat"],
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)
TAGS = set("p div br hr ul ol li blockquote pre code em strong s small span mark".split())
TAGS |= set("table thead tbody tr th td".split())


def visible(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def marked(markup):
    return "".join(map(visible, re.findall(r"(?s)<mark.*?</mark>", markup)))


def letters(text):
    return re.sub(r"[\W\d_]|amp", "", text)


@settings(max_examples=400)
@given(TEXTS, st.data())
def test_any_stretch_is_marked_exactly_and_nothing_becomes_html(text, data):
    cuts = [0, len(text), *(match.end() for match in re.finditer(r"\s", text))]
    start, end = sorted(data.draw(st.sampled_from(cuts)) for _ in range(2))
    markup = str(whole(layout(text), [Span(start, end, "doubt")]))
    assert set(re.findall(r"</?(\w+)", markup)) <= TAGS
    assert set(re.findall(r"<\w+ (\w+)=", markup)) <= {"class", "value"}
    if "```" not in text:  # A fence's language is not shown.
        assert letters(visible(markup)) == letters(text)
        assert letters(marked(markup)) == letters(text[start:end])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**1** is *one*", "<strong>1</strong> is <em>one</em>"),
        ("3. 3 pears\n7. 7 figs", '<li value="7"> 7 figs'),
        ("a\r\n\r\n| x | y |\r\n|-|-|\r\n| 1 \\| 2 | 3 |", "<td>1 | 2</td>"),
        ("See [the map](http://a.b/m) now", "See the map <small>(http://a.b/m)</small> now"),
        ("[1]: http://a.b/m\n\n**x**", "[1]: http://a.b/m"),
        ("```py\nx = 1\n```", "<pre>x = 1</pre>"),
        ('{"a_b_": "*1*"}', "*1*"),
        ("> 5 mg is too much", "&gt; 5 mg"),
        ("| a |\n|---|\n| 1 | € |", "| 1 | € |"),
    ],
)
def test_markdown_is_rendered_and_hides_nothing(text, shown):
    assert shown in whole(layout(text), [])


def test_a_product_keeps_its_signs():
    assert visible(whole(layout("2*3*4 is 24"), [])) == "2*3*4 is 24"


def test_the_right_one_of_two_equal_words_is_marked():
    text = "1. 1 [cat](cat) **cat** cat"
    markup = whole(layout(text), [Span(3, 4, "doubt"), Span(18, 21, "doubt")])
    assert marked(markup) == "1cat"
    assert '<strong><mark class="doubt">cat</mark></strong> cat' in markup


def test_a_quoted_cell_names_its_row_and_column():
    text = "| Plan | Seats | Price |\n|---|---|---|\n| Pro | 5 | **$15** |"
    assert visible(excerpt(layout(text), text.index("**"), len(text), [])) == "Pro, Price: $15"
    row = excerpt(layout(text), text.index("| Pro"), len(text), [])
    assert visible(row) == "Plan: Pro · Seats: 5 · Price: $15"
