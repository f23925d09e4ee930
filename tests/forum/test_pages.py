from datetime import UTC
from functools import partial

import pytest

from pbp.forum.bbcode import read_bbcode
from pbp.forum.pages import read_page
from pbp.forum.post_text import markdown_of
from pbp.forum.posts import ForumPost
from pbp.refusal import Refusal
from tests.support.threads import Said, phpbb, xenforo, xenforo_1

LIVE = "[X] Hill<br>\n[[1d6]]<br>\n/roll 1d8"


def words(html):
    return markdown_of(read_page(xenforo(Said(1, "Ann", html)), UTC)[0])


def pasted(text):
    return markdown_of(ForumPost("", None, "Ann", read_bbcode(text)))


@pytest.mark.parametrize("page", [xenforo, xenforo_1, phpbb, partial(phpbb, stamped=False)])
def test_each_forums_posts(page):
    said = [Said(31, "Æ & <b>", "I <b>leap</b>.<br>\n[X] Ford"), Said(32, "Bob", "So be it", 600)]
    posts = read_page(page(*said), UTC)
    assert [(p.number, p.author, p.written) for p in posts] == [
        (s.number, s.author, s.at) for s in said
    ]
    assert [markdown_of(p) for p in posts] == ["I **leap**.\n[X] Ford", "So be it"]
    assert posts[0].site.endswith(".example")


@pytest.mark.parametrize(
    "quote",
    [
        f'<blockquote class="bbCodeBlock bbCodeBlock--quote"><div>{LIVE}</div></blockquote>',
        f'<div class="bbCodeBlock bbCodeBlock--quote"><div>{LIVE}</div></div>',
        f'<div class="bbCodeBlock bbCodeQuote"><aside>Bob said:<blockquote>{LIVE}</blockquote>'
        "</aside></div>",
        f"<blockquote><cite>Bob wrote:</cite><blockquote>x</blockquote>{LIVE}</blockquote>",
        '<div class="bbCodeSpoiler"><button>Spoiler</button><div class="bbCodeSpoiler-content">'
        f"<blockquote>{LIVE}</blockquote></div></div>",
    ],
)
def test_quotes_are_dropped_and_end_their_line(quote):
    assert words(f"Well.{quote}[X] Ford").split() == ["Well.", "[X]", "Ford"]
    assert words(f"Well.{quote}[X] Ford").endswith("\n[X] Ford")


@pytest.mark.parametrize(
    "html",
    [
        f"<s>{LIVE}</s>",
        f'<span style="text-decoration: line-through"><b>{LIVE}</b></span>',
        f'<div class="codebox"><p>Code: <a>Select all</a></p><pre><code>{LIVE}</code></pre></div>',
        f'<div class="bbCodeBlock bbCodeBlock--code"><pre class="bbCodeCode">{LIVE}</pre></div>',
        f'<code class="bbCodeInline">{LIVE}</code>',
        "&gt; [X] Hill [[1d6]]",
    ],
)
def test_code_and_struck_text_are_kept_but_dead(html):
    text = words(html)
    assert "Hill" in text
    assert "[" not in text
    assert "\n/roll" not in text


def test_a_spoilers_own_words_are_live():
    assert words('<div style="display: none">[[1d6]]</div>') == "[[1d6]]"


def test_styles_mentions_and_smilies_leave_commands_and_votes_whole():
    html = (
        '[[<b>dare</b> climbing]]<br>[X] <a href="https://q.example/m/2" class="username">@Bob</a>'
    )
    assert words(f'{html} <img class="smilie" alt=":)">') == "[[dare climbing]]\n[X] @Bob :)"


def test_bbcode():
    assert pasted(
        '[QUOTE="[CoH]Bob, post: 3"][X] Hill\r\n[quote]x[/quote][[1d6]][/QUOTE]\r\n'
        "[B]I[/B] <go> [url=https://a.example]there[/url][img]https://a.example/x.png[/img]\r\n"
        "[X][Route] Ford [[2d6]] [dice]1d4[/dice]"
    ) == ("**I** <go> [there](https://a.example)\n[X][Route] Ford [[2d6]] [dice]1d4[/dice]")


@pytest.mark.parametrize("tag", ["s", "code", "icode", "plain", "quote"])
def test_bbcode_that_is_set_aside_even_if_never_closed(tag):
    assert "[" not in pasted(f"[{tag}][X] Hill\n[[1d6]][/{tag}]")
    assert "[" not in pasted(f"[{tag}][X] Hill\n[[1d6]]")


def test_limits():
    with pytest.raises(Refusal, match="nested over 200"):
        read_page(xenforo(Said(1, "Ann", "<div>" * 5_000)), UTC)
    with pytest.raises(Refusal, match="nested over 200"):
        read_bbcode("[quote]" * 5_000)
    with pytest.raises(Refusal, match="no XenForo or phpBB posts"):
        read_page("<html><body>Log in</body></html>", UTC)
