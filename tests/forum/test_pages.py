from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from pbp.forum.bbcode import read_bbcode
from pbp.forum.links import read_link
from pbp.forum.pages import read_page
from pbp.forum.post_text import markdown_of
from pbp.forum.posts import ForumPost
from pbp.refusal import Refusal
from tests.support.game import MONDAY_NOON
from tests.support.threads import OTHER_ENGINES, Said, phpbb, xenforo, xenforo_1

LIVE = "[X] Hill<br>\n[[1d6]]<br>\n/roll 1d8"


def read(html, url=""):
    return read_page(html, UTC, MONDAY_NOON + timedelta(days=30), url)


def words(html):
    return markdown_of(read(xenforo(Said(1, "Ann", html))).posts[0])


def pasted(text):
    return markdown_of(ForumPost("", None, "Ann", read_bbcode(text)[0]))


@pytest.mark.parametrize(
    "page", [xenforo, xenforo_1, phpbb, partial(phpbb, stamped=False), *OTHER_ENGINES.values()]
)
def test_each_forums_posts(page):
    said = [Said(31, "Æ & <b>", "I <b>leap</b>.<br>\n[X] Ford"), Said(32, "Bob", "So be it", 600)]
    posts = read(page(*said)).posts
    assert [(p.number, p.author, p.written) for p in posts] == [
        (s.number, s.author, s.at) for s in said
    ]
    assert [markdown_of(p) for p in posts] == ["I **leap**.\n[X] Ford", "So be it"]
    assert ".example" in posts[0].site


@pytest.mark.parametrize(
    "quote",
    [
        f'<blockquote class="bbCodeBlock bbCodeBlock--quote"><div>{LIVE}</div></blockquote>',
        f'<div class="bbCodeBlock bbCodeBlock--quote"><div>{LIVE}</div></div>',
        f'<div class="bbCodeBlock bbCodeQuote"><aside>Bob said:<blockquote>{LIVE}</blockquote>'
        "</aside></div>",
        f"<blockquote><cite>Bob wrote:</cite><blockquote>x</blockquote>{LIVE}</blockquote>",
        f'<div class="bbcode_container"><div class="bbcode_quote">{LIVE}</div></div>',
        f'<div><div class="smallfont">Quote:</div><table><tr><td class="alt2">{LIVE}</table></div>',
        f'<div><div><label>Quote:</label></div><div class="panel alt2">{LIVE}</div></div>',
        f'<div><div class="smallfont">Quote:</div><div class="postquote">{LIVE}</div></div>',
        f'<table><tr><td><b>Bob wrote:</b></td></tr><tr><td class="quote">{LIVE}</table>',
        f'<div class="quoteheader">Quote from: Bob</div><div class="quote">{LIVE}</div>',
        f'<aside class="quote"><div>Bob:</div><blockquote>{LIVE}</blockquote></aside>',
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
        read(xenforo(Said(1, "Ann", "<div>" * 5_000)))
    with pytest.raises(Refusal, match="nested over 200"):
        read_bbcode("[quote]" * 5_000)
    with pytest.raises(Refusal, match="no posts in it from XenForo"):
        read("<html><body>Log in</body></html>")


def old_board(language, *dates, footer=""):
    posts = "".join(
        f'<div id="p{n}"><p class="author">von <strong>Jürgen</strong> » {date}</p>'
        '<div class="postbody"><div class="content">Grüße</div></div></div>'
        for n, date in enumerate(dates, 1)
    )
    head = '<meta http-equiv="content-type" content="text/html; charset=iso-8859-1">'
    return f'<html lang="{language}"><head>{head}</head><body>{posts}{footer}'.encode("cp1252")


@pytest.mark.parametrize(
    ("language", "date", "footer", "meant"),
    [
        ("de", "Mi 3. Mär 2027, 13:22", "Alle Zeiten sind UTC + 1 Stunde", (3, 3, 12, 22)),
        ("fr", "mer. 3 févr. 2027 13:22", "Heures au format UTC+02:00", (2, 3, 11, 22)),
        ("nl", "wo 03 feb 2027, 13:22", "", (2, 3, 13, 22)),
        (
            "en-gb",
            "Wed Mar 03, 2027 1:22 pm",
            "All times are UTC - 5 hours [ DST ]",
            (3, 3, 17, 22),
        ),
        ("en", "Yesterday, 01:22 PM", "", (3, 30, 13, 22)),
    ],
)
def test_an_old_page_in_its_own_language_encoding_and_zone(language, date, footer, meant):
    (post,) = read(old_board(language, date, footer=footer)).posts
    assert (post.author, markdown_of(post)) == ("Jürgen", "Grüße")
    assert post.written == datetime(2027, *meant, tzinfo=UTC)


@pytest.mark.parametrize("dates", [("01-03-2027", "02-03-2027"), ("03-01-2027", "03-02-2027")])
def test_dates_in_figures_are_read_the_way_that_makes_sense(dates):
    posts = read(old_board("en", *(f"{date}, 09:00" for date in dates))).posts
    assert [(post.written.month, post.written.day) for post in posts] == [(3, 1), (3, 2)]


def test_one_date_out_of_order_does_not_swap_day_and_month():
    dates = ["01-10", "01-11", "02-01", "02-03", "01-12"]
    posts = read(old_board("en", *(f"{date}-2026, 09:00" for date in dates))).posts
    assert [f"{post.written:%m-%d}" for post in posts] == dates


def test_nothing_in_a_post_is_taken_for_a_part_of_the_page():
    forged = '<a href="/threads/the-ford.7/page-9">more</a> All times are UTC+5 <b class="name">Eve'
    page = read(xenforo_1(Said(1, "Ann", forged)))
    assert (page.later, page.posts[0].written) == ([], Said(1, "", "").at)


@pytest.mark.parametrize(
    ("address", "thread", "offset", "post"),
    [
        ("/threads/quest-2.71/page-3#post-88", "71", 2, 88),
        ("/index.php?threads/quest.71/post-88", "71", 0, 88),
        ("/viewtopic.php?f=2&t=71&start=30", "71", 30, None),
        ("/viewtopic.php?p=88#p88", None, 0, 88),
        ("/showthread.php?t=71&page=3", "71", 2, None),
        ("/showthread.php/71-A-quest/page3", "71", 2, None),
        ("/forum/games/71-a-quest/page3", "71", 2, None),
        ("/topic/71-a-quest/page/3/#comment-88", "71", 2, 88),
        ("/index.php?topic=71.30", "71", 30, None),
        ("/index.php?topic=71.msg88#msg88", "71", 0, 88),
        ("/topic/71/a-quest?page=3", "71", 2, None),
        ("/t/2nd-quest/71/88", "71", 0, 88),
    ],
)
def test_what_an_address_says(address, thread, offset, post):
    link = read_link(f"https://www.board.example{address}")
    assert (link.site, link.thread, link.offset, link.post) == (
        "board.example",
        thread,
        offset,
        post,
    )


def test_the_next_page_is_not_a_link_that_acts_on_a_post():
    links = '<a href="?action=reporttm;topic=7.1;msg=1">Report</a> <a href="?topic=7.40">3</a>'
    links += '<a href="?topic=7.20">2</a> <link rel="next" href="?topic=7.0;prev_next=next">'
    html = OTHER_ENGINES["SMF"](Said(1, "Ann", "Hm.")).replace("</body>", links)
    page = read(html, "https://board.example/index.php?topic=7.0")
    assert (page.later[0].url, page.pages_after) == (
        "https://board.example/index.php?topic=7.20",
        2,
    )


@pytest.mark.parametrize(
    ("date", "meant"), [("Февраль 01, 2027, 13:22", (2, 1)), ("Lorem 01, 2027, 13:22", None)]
)
def test_a_month_in_a_language_that_the_page_does_not_name_is_never_guessed(date, meant):
    html = old_board("", "DATE").decode("cp1252").replace("DATE", date)
    (post,) = read(html).posts
    assert (post.written and (post.written.month, post.written.day)) == meant


def test_a_comment_inside_a_post_is_a_post_of_its_own():
    comment = """<div class="js-comments"><div class="js-post js-comment" data-node-id="9">
    <a class="b-comment__author">Bob</a><div class="js-post__content">[X] Hill</div></div></div>"""
    html = OTHER_ENGINES["vBulletin 5"](Said(1, "Ann", "[X] Ford"), Said(2, "Cy", "Hm."))
    posts = read(html.replace("</li>", f"{comment}</li>", 1)).posts
    assert [(post.number, post.author, markdown_of(post)) for post in posts] == [
        (1, "Ann", "[X] Ford"),
        (2, "Cy", "Hm."),
        (9, "Bob", "[X] Hill"),
    ]
