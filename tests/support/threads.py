"""Thread pages in the markup of each forum, and a game that imports them."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from threading import Thread

from pbp.commands.votes.arguments import numbered
from pbp.commands.votes.tallying import tally
from pbp.forum.importing import import_posts
from pbp.forum.pages import read_page
from tests.support.game import MONDAY_NOON, loaded_dice

SIGNATURE = "[X] Vote for my signature<br>[[1d4]]"


@dataclass
class Said:
    """A post. Its times are minutes after the game began."""

    number: int
    author: str
    html: str
    minute: int = 5
    edited: int | None = None
    edits: int = 0

    @property
    def at(self):
        return MONDAY_NOON + timedelta(minutes=self.minute)


def _page(body, site):
    return f"""<!DOCTYPE html><html><head><title>The Ford</title>
<link rel="canonical" href="https://{site}/threads/the-ford.7/" />
</head><body>{body}</body></html>"""


def _time(at):
    return f'<time class="u-dt" datetime="{at:%Y-%m-%dT%H:%M:%S%z}">Today</time>'


def xenforo(*posts, site="quests.example"):
    def article(post):
        edited = post.edited and _time(MONDAY_NOON + timedelta(minutes=post.edited))
        return f"""
<article class="message message--post js-post js-inlineModContainer  "
  data-author="{escape(post.author)}" data-content="post-{post.number}" id="js-post-{post.number}">
 <div class="message-inner">
  <div class="message-cell message-cell--user"><h4 class="message-name">
    <a class="username">{escape(post.author)}</a></h4>
    <dl><dt>Joined</dt><dd>{_time(datetime(2015, 1, 1, tzinfo=UTC))}</dd></dl></div>
  <div class="message-cell message-cell--main"><div class="message-main">
   <header class="message-attribution"><ul class="message-attribution-main">
     <li><a href="/posts/{post.number}">{_time(post.at)}</a></li></ul>
     <ul class="message-attribution-opposite"><li><a>#{posts.index(post) + 1}</a></ul></header>
   <div class="message-content js-messageContent"><div class="message-userContent">
    <article class="message-body js-selectToQuote"><div class="bbWrapper">{post.html}</div>
     <div class="js-selectToQuoteEnd">&nbsp;</div></article></div>
    {f'<div class="message-lastEdit">Last edited: {edited}</div>' if edited else ""}
    <aside class="message-signature"><div class="bbWrapper">{SIGNATURE}</div></aside>
 </div></div></div></div></article>"""

    return _page("".join(map(article, posts)), site)


def xenforo_1(*posts):
    def item(post):
        return f"""
<li id="post-{post.number}" class="message   " data-author="{escape(post.author)}">
 <div class="messageInfo primaryContent"><div class="messageContent"><article>
  <blockquote class="messageText SelectQuoteContainer ugc baseHtml">{post.html}
   <div class="messageTextEndMarker">&nbsp;</div></blockquote></article></div>
  <div class="baseHtml signature messageText"><aside>{SIGNATURE}</aside></div>
  <div class="messageMeta"><a class="datePermalink"><span class="DateTime"
    title="{post.at:%b %d, %Y at %I:%M %p}">{post.at:%b %d, %Y}</span></a></div></div></li>"""

    return _page(f'<ol class="messageList">{"".join(map(item, posts))}</ol>', "quests.example")


def phpbb(*posts, stamped=True):
    """Before 3.3 a date is only words, in the zone that the footer names."""

    def div(post):
        spelt = f"{post.at - timedelta(hours=6):%a %b %d, %Y %I:%M %p}"
        date = f'<time datetime="{post.at.isoformat()}">{spelt}</time>' if stamped else spelt
        name = f'<a href="./memberlist.php?u=2" class="username">{escape(post.author)}</a>'
        notice = f'<div class="notice">Last edited by x, edited {post.edits} times in total.</div>'
        return f"""
<div id="p{post.number}" class="post has-profile bg2"><div class="inner">
 <dl class="postprofile" id="profile{post.number}"><dt>{name}</dt></dl>
 <div class="postbody"><div id="post_content{post.number}"><h3><a href="#">Re: The Ford</a></h3>
  <p class="author"><a class="unread" title="Post"><span class="sr-only">Post</span></a>
   <span class="responsive-hide">by <strong>{name}</strong> &raquo; </span>{date}</p>
  <div class="content">{post.html}</div>{notice if post.edits else ""}
  <div id="sig{post.number}" class="signature">{SIGNATURE}</div>
</div></div></div></div>"""

    footer = '<li class="rightside">All times are <span title="UTC-6">UTC-06:00</span></li>'
    return _page("".join(map(div, posts)) + footer, "board.example")


def thread_of(*posts, first=1, step=1):
    """A page of posts written “Name: words”, `step` minutes apart."""
    named = (post.replace("\n", "<br>").split(": ", 1) for post in posts)
    return xenforo(*(Said(n, *each, minute=n * step) for n, each in enumerate(named, first)))


class Board:
    """A XenForo thread on loopback, three posts to a page. `answers` overrides any path."""

    def __init__(self, posts):
        self.posts, self.answers, self.asked, self.agents = posts, {}, [], set()
        self.before_answering = lambda: None
        board = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                board.asked.append(self.path)
                board.agents.add(self.headers["User-Agent"])
                board.before_answering()
                path = self.path.partition("?")[0]
                status, headers, text = board.answers.get(path) or board._answer(path)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = TCPServer(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, tail=""):
        return f"{self.root}/threads/the-ford.7/{tail}"

    def _answer(self, path):
        if not path.startswith("/threads/"):
            return 404, {}, ""
        kind, _, number = path.rpartition("/")[2].partition("-")
        page, last = int(number or 1), (len(self.posts) + 2) // 3
        if kind == "post":
            place = [post.number for post in self.posts].index(page)
            return 303, {"Location": self.url(f"page-{place // 3 + 1}#post-{number}")}, ""
        if page > last:
            return 303, {"Location": self.url(f"page-{last}")}, ""
        links = "".join(f'<a href="page-{n}">{n}</a>' for n in range(1, last + 1))
        html = xenforo(*self.posts[3 * page - 3 : 3 * page]).replace("</body>", f"{links}</body>")
        return 200, {"Content-Type": "text/html; charset=utf-8"}, html


def _engine(markup):
    """A page of posts in this markup, each with a signature that must not be read."""

    def page(*posts):
        facts = [
            {"n": p.number, "who": escape(p.author), "words": p.html, "at": p.at, "sig": SIGNATURE}
            for p in posts
        ]
        return _page("".join(markup.format(**each) for each in facts), "board.example")

    return page


OTHER_ENGINES = {
    "phpBB in tables": _engine(
        """<table class="tablebg"><tr><td><a name="p{n}"></a><b class="postauthor">{who}</b></td>
        <td class="gensmall"><div><b>Post subject:</b> At 10:30</div>
        <div><b>Posted:</b> {at:%a %b %d, %Y %I:%M %p}</div></td></tr>
        <tr><td><div class="postbody">{words}</div><div class="postbody">{sig}</div></table>"""
    ),
    "phpBB 2": _engine(
        """<table><tr><td><span class="name"><a name="{n}"></a><b>{who}</b></span></td>
        <td><table><tr><td><span class="postdetails">Posted: {at:%a %b %d, %Y %I:%M %p}
        <span class="gen">&nbsp;</span> Post subject: Ford</span></td></tr>
        <tr><td><span class="postbody">{words}<br>_________________<br>{sig}</span></td></tr>
        </table></td></tr></table>"""
    ),
    "phpBB with each heading in a row of its own": _engine(
        """<div><span class="name"><a name="{n}"></a><b>{who}</b></span>
        <span>{at:%d %b %Y %H:%M}</span></div>
        <table><tr><td><span class="postbody">{words}</span></td></tr></table>"""
    ),
    "phpBB, restyled past knowing": _engine(
        """<div id="p{n}"><dl class="postprofile"><dd>Mon Jan 05, 2009 1:00 pm</dd></dl>
        <b class="username">{who}</b><i><img> {at:%a %d %b %Y, %H:%M}</i>
        <div class="content">{words}</div><div>{sig}</div></div>"""
    ),
    "Invision, with its scripts' marks taken out": _engine(
        """<article id="elComment_{n}" class="cPost"><b class="author">{who}</b>
        <time datetime="{at:%Y-%m-%dT%H:%M:%SZ}"></time>
        <div class="ipsType_richText">{words}</div><div class="ipsType_richText">{sig}</div>
        </article>"""
    ),
    "vBulletin 3": _engine(
        """<table id="post{n}"><tr><td class="thead"><a name="post{n}"></a>{at:%m-%d-%Y, %I:%M %p}
        <tr><td><a class="bigusername">{who}</a><td><div id="post_message_{n}">{words}</div>
        <div>{sig}</div></table>"""
    ),
    "vBulletin 4": _engine(
        """<li id="post_{n}"><span class="postdate"><span class="date">{at:%d %B %Y},
        <span class="time">{at:%H:%M}</span></span></span><a class="username"><b>{who}</b></a>
        <div class="postbody"><div class="content"><div id="post_message_{n}">
        <blockquote class="postcontent restore">{words}</blockquote></div></div>
        <blockquote class="signature">{sig}</blockquote></div></li>"""
    ),
    "vBulletin 5": _engine(
        """<li class="js-post"><a id="post{n}"></a><div class="author"><strong>{who}</strong></div>
        <div class="b-post__timestamp"><time>{at:%Y-%m-%d, %H:%M}</time></div>
        <div class="js-post__content-text">{words}</div><div>{sig}</div></li>"""
    ),
    "Invision": _engine(
        """<article id="elComment_{n}"><aside><h3 class="cAuthorPane_author"><a>{who}</a></h3>
        <time datetime="2009-04-10T06:46:25Z">Joined</time></aside>
        <div class="ipsComment_meta"><time datetime="{at:%Y-%m-%dT%H:%M:%SZ}"></time></div>
        <div data-role="commentContent"><p>{words}</p></div><div>{sig}</div></article>"""
    ),
    "SMF": _engine(
        """<div><div class="poster"><h4><a href="?action=profile;u=1">{who}</a></h4></div>
        <div class="keyinfo"><h5 id="subject_{n}">Re: Ford</h5><div class="smalltext">&#171;
        <strong>Reply #1 on:</strong> {at:%B %d, %Y, %I:%M:%S %p} &#187;</div></div>
        <div class="post"><div class="inner" id="msg_{n}">{words}</div></div>
        <div class="signature" id="msg_{n}_signature">{sig}</div></div>"""
    ),
    "NodeBB": _engine(
        """<li component="post" data-pid="{n}" data-username="{who}">
        <meta itemprop="datePublished" content="{at:%Y-%m-%dT%H:%M:%S.000Z}">
        <div component="post/content"><p>{words}</p></div><div>{sig}</div></li>"""
    ),
    "Discourse 2": _engine(
        """<div><div class="creator"><b itemprop="author">{who}</b>
        <time datetime="{at:%Y-%m-%dT%H:%M:%SZ}"></time><span itemprop="position">#{n}</span></div>
        <div class="post"><p>{words}</p></div></div>"""
    ),
    "Discourse": _engine(
        """<div id="post_{n}" class="crawler-post"><span class="creator"><span itemprop="name">
        {who}</span></span><time datetime="{at:%Y-%m-%dT%H:%M:%SZ}"></time>
        <div class="post"><p>{words}</p></div></div>"""
    ),
}


def import_pages(game, *pages, dice=(), **how):
    """Import, drawing exactly these faces, and return what the QM is shown."""
    faces = list(dice)
    with loaded_dice(lambda sides: faces.pop(0)):
        read = [read_page(page, UTC, game.now) for page in pages]
        report = import_posts(game.campaign, read, **how)
    assert not faces
    return game.campaign.templates.phrase("forum.imported", {"report": report, "pasted": False})


def counted(game, number=None, by=None):
    with game.campaign.read() as tx:
        table = tx.table()
        return tally(table, numbered(table, number), by)


def left_out(game, number=None):
    return [(vote.author, vote.reason) for vote in counted(game, number).uncounted]


def standings(game, number=None, by=None):
    return {option.title: option.voters for option in counted(game, number, by).options}
