"""Reading a thread from a server of our own, on loopback."""

import json
from itertools import pairwise
from threading import Event

import pytest

from pbp.campaign.settings import NO_MAIL
from pbp.forum import client
from pbp.refusal import Refusal
from pbp.schedule.digest import nightly
from pbp.server import tasks
from pbp.server.scheduler import Scheduler
from tests.support.threads import Board, Said, left_out, standings, xenforo


@pytest.fixture
def board(monkeypatch):
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    with Board([Said(n, f"Reader {n}", "[X] Ford", n) for n in range(1, 8)]) as board:
        yield board


@pytest.fixture
def quest(game):
    game.qm("[[ballot: Which way?]]")
    return game


@pytest.fixture
def followed(new_game, board):
    game = new_game(forum={"thread": board.url()})
    game.qm("[[forum link Ann: Maid88]] [[ballot: Which way?]]")
    game.wait(minutes=10)
    game.sent()
    return game


def voters(game):
    return [int(name.split()[1]) for name in standings(game).get("Ford", [])]


def look(game, minutes=15):
    game.wait(minutes=minutes)
    tasks.follow_forum(game.campaign)


@pytest.mark.parametrize(
    ("tail", "first"), [("", 1), ("page-2", 4), ("page-2#post-5", 5), ("post-5", 5)]
)
def test_an_address_is_read_from_that_page_or_post_to_the_end(quest, board, pbp, tail, first):
    pbp("-C", quest.folder, "import", board.url(tail))
    assert voters(quest) == list(range(first, 8))


def test_we_give_our_name_and_pause_between_pages(quest, board, pbp, monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "sleep", pauses.append)
    board.answers["/robots.txt"] = 200, {}, "User-agent: *\nCrawl-delay: 5\nDisallow: /members/"
    pbp("-C", quest.folder, "import", board.url())
    assert [round(pause) for pause in pauses] == [5, 5, 5]
    assert {agent.partition("/")[0] for agent in board.agents} == {"pbp"}
    assert all(one != other for one, other in pairwise(board.asked))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, {}, ""), "Save the thread's pages"),
        ((503, {"cf-mitigated": "challenge"}, ""), "Save the thread's pages"),
        ((429, {"Retry-After": "600"}, ""), "Try again in 10 min"),
        ((500, {}, ""), "is not working just now"),
        ((200, {}, "<html><body>Log in</body></html>"), "There are no posts in it"),
        ((200, {}, "x" * 20_001), "over the limit"),
        ((302, {"Location": "/threads/the-ford.7/page-2"}, ""), "round in circles"),
    ],
)
def test_trouble_is_named_and_what_was_read_is_kept(
    quest, board, pbp, monkeypatch, answer, message
):
    monkeypatch.setattr(client, "MAX_PAGE_BYTES", 20_000)
    board.answers["/threads/the-ford.7/page-2"] = answer
    assert message in pbp("-C", quest.folder, "import", board.url(), status=1).stderr
    assert voters(quest) == [1, 2, 3]


@pytest.mark.parametrize("way", ["redirect", "link"])
def test_another_host_is_never_asked(quest, board, pbp, way):
    with Board(board.posts) as other:
        elsewhere = other.url("page-2")
        linked = xenforo(board.posts[0]).replace("</body>", f'<a href="{elsewhere}">2</a>')
        answer = (302, {"Location": elsewhere}, "") if way == "redirect" else (200, {}, linked)
        board.answers["/threads/the-ford.7/"] = answer
        assert "another host" in pbp("-C", quest.folder, "import", board.url(), status=1).stderr
        assert other.asked == []


@pytest.mark.parametrize("rule", ["Disallow: /thr*/", "Crawl-delay: 3600"])
def test_robots_txt_is_obeyed(quest, board, pbp, rule):
    board.answers["/robots.txt"] = 200, {}, f"User-agent: pbp\n{rule}"
    assert (
        "Save the thread's pages" in pbp("-C", quest.folder, "import", board.url(), status=1).stderr
    )
    assert board.asked == ["/robots.txt"]


def test_a_dead_site(quest, pbp):
    with Board([]) as gone:
        url = gone.url()
    assert "cannot be reached" in pbp("-C", quest.folder, "import", url, status=1).stderr


def test_discourse_is_read_through_its_json(quest, board, pbp):
    def post(number, raw, **more):
        written = "2027-03-01T12:05:00.000Z"
        return {
            "post_number": number,
            "username": f"Reader {number}",
            "raw": raw,
            "created_at": written,
        } | more

    posts = [post(1, "[X] Ford"), post(2, '[quote="a"]\n[X] Hill\n[/quote]\n[x] Ford')]
    posts += [post(3, "[X] Ford", wiki=True), post(4, "[X] Ford", post_type=4)]
    topic = {"post_stream": {"stream": [11, 12, 13, 14]}, "highest_post_number": 4}
    board.answers["/t/9.json"] = 200, {}, json.dumps(topic)
    board.answers["/t/9/posts.json"] = 200, {}, json.dumps({"post_stream": {"posts": posts}})
    pbp("-C", quest.folder, "import", f"{board.root}/t/the-ford/9")
    assert standings(quest) == {"Ford": ["Reader 1", "Reader 2"]}
    assert board.asked[-1].endswith("=14&include_raw=1")


def test_following_reads_on_from_the_last_page_and_seldom(followed, board):
    look(followed)
    board.asked.clear()
    look(followed, minutes=5)
    assert board.asked == []
    board.posts += [Said(n, f"Reader {n}", "[X] Ford", n) for n in (8, 9, 10)]
    look(followed)
    assert [path.rpartition("/")[2] for path in board.asked] == ["robots.txt", "page-3", "page-4"]
    assert voters(followed) == list(range(1, 11))


def test_following_notices_deletions_and_once_a_day_edits(followed, board):
    look(followed)
    del board.posts[4:]
    board.posts += [Said(8, "Reader 8", "[X] Ford", 8)]
    look(followed)
    assert voters(followed) == [1, 2, 3, 4, 8]
    assert left_out(followed) == [(f"Reader {n}", "deleted") for n in (5, 6, 7)]
    board.posts[0] = Said(1, "Reader 1", "[X] Hill", 1, edited=50)
    look(followed, minutes=24 * 60)
    assert standings(followed)["Hill"] == ["Reader 1"]


def test_a_new_post_that_has_moved_back_a_page_is_not_missed(followed, board):
    look(followed)
    board.posts[:] = board.posts[2:] + [Said(n, f"Reader {n}", "[X] Ford", n) for n in (8, 9)]
    board.asked.clear()
    look(followed)
    assert voters(followed)[-2:] == [8, 9]
    assert "/threads/the-ford.7/" not in board.asked


def test_a_forum_that_asks_us_to_wait_is_left_alone(followed, board):
    board.answers["/threads/the-ford.7/"] = 429, {"Retry-After": "3600"}, ""
    with pytest.raises(Refusal, match="asks us to wait"):
        look(followed)
    board.answers.clear()
    look(followed, minutes=59)
    assert voters(followed) == []
    look(followed, minutes=2)
    assert voters(followed) == list(range(1, 8))


def test_after_a_403_the_qm_is_told_once_and_we_stay_away(followed, board, pbp):
    board.answers["/threads/the-ford.7/"] = 403, {}, ""
    with pytest.raises(Refusal, match="does not let pbp in"):
        look(followed)
    board.asked.clear()
    look(followed, minutes=10_000)
    assert board.asked == []
    assert ["Save the thread's pages" in mail.text for mail in followed.sent()] == [True]
    board.answers.clear()
    pbp("-C", followed.folder, "import")
    assert voters(followed) == list(range(1, 8))


def test_a_hanging_forum_holds_up_neither_a_post_nor_the_server(new_game, board):
    game = new_game(forum={"thread": board.url()}, **NO_MAIL)
    game.qm("[[ballot: Which way?]]")
    asked, release = Event(), Event()
    board.before_answering = lambda: (asked.set(), release.wait(20))
    with Scheduler([game.folder]) as scheduler:
        (worker,) = scheduler._workers
        assert asked.wait(10)
        assert "is counted" in game.post("Bob", "[X] Hill")
        worker.wake()
        assert worker.task.idle.wait(5)
        release.set()
        assert worker._follower.idle.wait(10)
    assert len(standings(game)["Ford"]) == 7


def test_the_qms_digest_has_the_tally_and_the_text_to_paste(followed, board):
    board.posts += [Said(8, "Maid88", "I leap. [[1d1 # ditch]]<br>[X] Hill", 8)]
    look(followed)
    nightly.send_now(followed.campaign)
    digests = {mail.member: mail.text for mail in followed.sent(kind="digest")}
    tally, _, paste = digests["qm"].partition("To paste into the thread:")
    assert "7 × Ford" in tally
    assert "ditch: 1d1 (1) = [b]1[/b]" in paste
    assert "Maid88" in paste
    assert "To paste" not in digests["bob"]


def test_a_game_on_a_forum_needs_no_mailbox_and_no_character(board, pbp, tmp_path):
    def run(*words):
        return pbp("-C", tmp_path / "quest", *words).stdout

    pbp("init", tmp_path / "quest", "--rules", "bretwalda", "--forum", board.url())
    run("player", "add", "Ann")
    run("ballot:", "Which way?")
    run("call", "1d100", "best", "2")
    board.posts[:2] = [Said(n, f"Roller {n}", "[[1d100]]", -(10**6)) for n in (1, 2)]
    run("poll")
    assert "5 × Ford" in run("tally")
    assert "The best of 2" in run("export", "bbcode", "-")
    assert "Forum\n  Last looked at" in run("status")
