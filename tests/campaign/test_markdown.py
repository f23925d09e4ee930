import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pbp.campaign import markdown


def story(game, text, dice=None):
    game.attempt("Ann", text, dice)
    return LexborHTMLParser(game.sent("bob")[0].html).css_first(".story")


def test_results_sit_inside_the_sentence_and_emphasis_survives(game):
    page = story(game, "I *dare [[dare climbing vs 7]] it* now.\n\nThen **rest**.", dice=[6])
    assert (
        " ".join(page.css_first("em .roll").text().split())
        == "Climbing 1d12 6 +2 knack = 8 vs 7 success"
    )
    assert [p.text()[:4] for p in page.css("p")] == ["I da", "Then"]
    assert page.css_first("strong").text() == "rest"


@pytest.mark.parametrize(
    "markup",
    [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        "[x](javascript:alert(1)) ![x](https://example.org/spy.png)",
        "[[1d6 # <img src=x onerror=alert(1)>]]",
        "[[ooc: <script>alert(1)</script>]]",
        '[x](https://example.org "[[1d6 # onclick=alert(1)]]")',
    ],
)
def test_a_players_markup_never_runs(game, markup):
    page = story(game, f"Look: {markup}")
    assert not page.css("script, img, [onclick], [onerror], [href^=javascript]")


def test_a_players_text_is_no_template(game):
    assert "{{ 7 + 7 }} {% raw %}" in story(game, "{{ 7 + 7 }} {% raw %}").text()


def test_markdown_past_its_limit_is_shown_as_typed(game):
    page = story(game, "*One*.\n\nPlain.\n\n" + "*a* " * markdown.MAX_MARKDOWN)
    assert (len(page.css("em")), page.text().count("*a*")) == (1, markdown.MAX_MARKDOWN)


def test_a_roll_is_shown_wherever_markdown_puts_it(game):
    page = story(game, "[x](https://example.org/[[1d6]]) `[[1d8]]`", dice=[1, 2])
    assert len(page.css(".roll")) == 2


def test_hard_wrapping_is_undone_and_verse_is_not():
    wrapped = "The ford was loud with the thaw, and the horses would not take it\nwithout coaxing."
    assert "<br>" not in markdown.to_html(wrapped)
    assert "<br>" in markdown.to_html("Cold the ford\nand colder the welcome")


PIECES = [
    "word",
    " ",
    "\n",
    "\n\n",
    "*",
    "_",
    "`",
    "- ",
    "1. ",
    "# ",
    "> ",
    "'",
    '"',
    "&",
    "---",
    "=",
    "\t",
    "é",
]


@settings(derandomize=True, max_examples=400, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(str.strip))
def test_skipping_markdown_for_plain_paragraphs_changes_nothing(text):
    # markdown-it ends a list at an empty item with two blank lines after it, and we do not.
    assume(not re.search(r"(?m)^[-*+\d. \t]+\n\s*\n\s*\n", text))

    def shape(html):
        return " ".join(LexborHTMLParser(html).body.html.split())

    assert shape(markdown.to_html(text)) == shape(markdown._with_links().render(text))


@pytest.mark.parametrize("edge", ["|", ""])
def test_a_table_has_its_cells_even_when_its_lines_are_long(edge):
    rows = ["Thing | Price", "--- | ---:", f"{'A very fine spear ' * 4}| 3", "Rope | 1"]
    html = markdown.to_html("For sale:\n\n" + "\n".join(f"{edge}{row}{edge}" for row in rows))
    assert [cell.text() for cell in LexborHTMLParser(html).css("td")][1:] == ["3", "Rope", "1"]


def test_bare_links_work_and_a_missing_space_makes_none():
    html = markdown.to_html("See https://example.org/a_b_c, www.example.org/map. The hall.It is")
    links = [link.attributes["href"] for link in LexborHTMLParser(html).css("a")]
    assert links == ["https://example.org/a_b_c", "https://www.example.org/map"]
