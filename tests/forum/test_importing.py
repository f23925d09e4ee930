import json

import pytest

from pbp.forum.importing import import_posts
from pbp.forum.posts import ForumPost
from pbp.game.audience import OUTSIDER
from pbp.store import views
from tests.support.threads import Said, import_pages, phpbb, standings, xenforo


@pytest.fixture
def quest(game):
    game.qm("[[forum link Ann: Shieldmaiden]] [[forum link qm: Bede]]")
    game.number = game.qm("[[ballot 1h: Which way?]]").id
    game.wait(minutes=30)
    game.sent()
    return game


def story(game):
    with game.campaign.read() as tx:
        return [post.prose for post in views.posts(tx.session, OUTSIDER) if post.prose]


def test_a_members_post_is_played_and_relayed_once(quest):
    page = xenforo(Said(1, "shieldmaiden", "I climb. [[dare climbing]]<br>[X] Hill"))
    assert "1 new" in import_pages(quest, page, page, dice=[7])
    assert "= 9" in quest.sent("bob")[0].text
    assert "0 new" in import_pages(quest, page)
    assert quest.sent() == []
    assert standings(quest) == {"Hill": ["Ann"]}


def test_the_same_number_on_another_site_is_another_post(quest):
    post = Said(1, "Shieldmaiden", "[[1d6]]")
    assert "2 new" in import_pages(quest, xenforo(post), phpbb(post), dice=[1, 2], new_thread=True)


@pytest.mark.parametrize("page", [xenforo, phpbb])
def test_an_edit_does_not_roll_again_and_is_reported_once(quest, page):
    before = page(Said(1, "Shieldmaiden", "[[1d6]]"))
    after = page(Said(1, "Shieldmaiden", "[[1d6+5]]", edited=9))
    import_pages(quest, before, dice=[1])
    quest.sent()
    assert "Edited: post 1 by Shieldmaiden" in import_pages(quest, after)
    assert ["has been edited" in mail.text for mail in quest.sent("qm")] == [True]
    assert "0 edited" in import_pages(quest, after, before)
    assert quest.sent() == []


@pytest.mark.parametrize("name", ["Shieldmaiden", "Lurker"])
def test_an_edited_vote_is_read_again_only_while_voting_lasts(quest, name):
    def edit(html, minute):
        import_pages(quest, xenforo(Said(1, name, "[X] Wood", 1), Said(2, name, html, 2, minute)))
        return list(standings(quest))

    assert edit("[X] Ford", None) == ["Ford"]
    assert edit("<s>[X] Ford</s>", 10) == ["Wood"]
    assert edit("[X] Hill", 20) == ["Hill"]
    assert edit("[X] Ford", None) == ["Hill"]
    assert edit("[X] Sea", 61) == ["Hill"]
    assert not any("Hill" in prose for prose in story(quest))


PAGES = [
    phpbb(Said(1, "Eve", "[X] Plan Night<br>-[X] Swim", 1), Said(2, "Fay", "[X] Hill", 2)),
    phpbb(Said(3, "Fay", "[X] Plan Night", 2), Said(4, "Gil", "[X] Fay", 3)),
    phpbb(Said(5, "Eve", "[X] Hill", 61)),
]


@pytest.mark.parametrize("pages", [PAGES, PAGES[::-1], [*PAGES[1:], PAGES[0]]])
def test_the_order_and_the_day_of_importing_do_not_matter(quest, pages):
    import_pages(quest, pages[0])
    quest.wait(days=3)
    import_pages(quest, pages[1])
    quest.qm("[[ballot: Next?]]")
    import_pages(quest, pages[2])
    assert standings(quest, quest.number) == {"Plan Night": ["Eve", "Fay", "Gil"]}
    assert standings(quest) == {}


def test_votes_in_time_for_a_closed_ballot_call_for_a_recount(quest):
    quest.qm("[[close]]")
    told = import_pages(quest, xenforo(Said(1, "Eve", "[X] Ford"), Said(2, "Fay", "[X] Hill", 31)))
    assert f"pbp recount {quest.number}" in told
    assert "after voting ended:\n    Fay, post 2: “Hill”" in told
    assert "“Ford” wins" in quest.qm("[[recount]]")


def test_a_ballot_opened_after_its_votes_needs_no_second_import(game):
    first, second = xenforo(Said(1, "Eve", "[X] Ford", -99)), xenforo(Said(2, "Eve", "[X] Run", 9))
    assert "there is no ballot" in import_pages(game, first)
    game.qm("[[ballot: Which way?]] [[close]]")
    import_pages(game, second)
    assert standings(game) == {"Ford": ["Eve"]}
    game.wait(hours=1)
    game.qm("[[ballot early: Fight or run?]]")
    assert standings(game) == {"Run": ["Eve"]}


def test_a_vote_that_the_qm_struck_does_not_come_back(quest):
    page = xenforo(Said(1, "Puppet", "[X] Ford"))
    import_pages(quest, page)
    quest.qm(f"[[undo {quest.number + 1}]]")
    import_pages(quest, page)
    assert standings(quest) == {}


def test_someone_linked_after_voting_both_ways_counts_once(quest):
    quest.mail("Bob", "[X] Hill")
    page = xenforo(Said(1, "Bob", "Second thoughts.<br>[X] Ford<br>[[1d6]]", 40))
    assert "not for the members of the same name: Bob" in import_pages(quest, page)
    assert standings(quest) == {"Hill": ["Bob"], "Ford": ["Bob (forum)"]}
    quest.qm("[[forum link Bob: Bob]]")
    assert standings(quest) == {"Ford": ["Bob"]}
    import_pages(quest, page, dice=[4])
    assert standings(quest) == {"Ford": ["Bob"]}
    assert "Second thoughts." in story(quest)[-1]


def test_a_name_is_linked_to_one_member(quest):
    assert "already Ann" in quest.refused("qm", "[[forum link Bob: SHIELDMAIDEN]]")
    import_pages(quest, xenforo(Said(1, "Shieldmaiden.", "[X] Ford")))
    quest.qm("[[forum unlink: shieldmaiden]]")
    import_pages(quest, xenforo(Said(2, "Shieldmaiden", "[X] Ford")))
    assert standings(quest) == {"Ford": ["Shieldmaiden.", "Shieldmaiden"]}


def test_readers_leave_no_prose_and_no_mail_and_act_for_no_one(quest):
    html = "Chatter.<br>[X] Ford<br>[[dare climbing as Pip]] [[1d6]] [[whisper Ann: hi]] [[close]]"
    told = import_pages(quest, xenforo(Said(1, "[[leave]]", html), Said(2, "QM", "[X] Hill")))
    assert "did not run" in told
    assert standings(quest) == {"Ford": ["((leave))"], "Hill": ["QM (forum)"]}
    assert (story(quest), quest.sent()) == ([], [])


def test_readers_fill_a_pool_in_the_order_written(quest):
    quest.qm("[[call Pip dare climbing best 2]]")
    rolls = [("Old", 29), ("Eve", 31), ("Eve", 32), ("Fay", 33), ("Gil", 34)]
    posts = [Said(n, name, "[[dare climbing]]", at) for n, (name, at) in enumerate(rolls, 1)]
    page = xenforo(*reversed(posts))
    assert "2 pooled rolls" in import_pages(quest, page, dice=[3, 9])
    quest.qm("[[forum link Bob: Fay]] [[call Pip dare climbing best 2]]")
    import_pages(quest, page)
    with quest.campaign.read() as tx:
        entries = [e for post in views.posts(tx.session, OUTSIDER) for e in post.entries]
    assert [n.text for e in entries for n in e.notes if n.kind == "calls.pooled"] == [
        f"The best of 2 for #{quest.number + 1} is Fay’s 11."
    ]


def test_the_qms_forum_name_has_no_authority_and_no_vote(quest):
    html = "Dawn.<br>[X] Ford<br>[[award Pip glory 5]] [[close]] [[dare climbing as Pip]]"
    told = import_pages(quest, xenforo(Said(1, "Bede", html)))
    assert told.count("Only the QM") == 2
    assert "not your character" in told
    assert (quest.sheet("Pip").glory, standings(quest)) == (0, {})


def test_a_whisper_on_a_forum_is_no_secret(quest):
    page = xenforo(Said(1, "Shieldmaiden", "Hm. [[whisper qm: I pocket the ring]]"))
    assert "no secret" in import_pages(quest, page)
    mails = {mail.member: mail.text for mail in quest.sent()}
    assert "no secret" in mails["ann"]
    assert "ring" not in mails["bob"]


def test_a_post_past_a_limit_does_not_stop_the_rest(quest):
    page = xenforo(Said(1, "Shieldmaiden", "[[1d6]]" * 101), Said(2, "Eve", "[X] Ford"))
    assert "100 commands" in import_pages(quest, page)
    assert standings(quest) == {"Ford": ["Eve"]}


def test_a_pasted_post_runs_once_even_if_its_page_follows(quest, pbp):
    def paste(*options):
        text = "[quote][[1d4]] <div>a</div>[/quote]I [b]leap[/b]. [[1d6]]"
        return pbp("-C", quest.folder, "import", "-", *options, input=text).stdout

    def rolls():
        log = json.loads(pbp("-C", quest.folder, "log", "--json").stdout)
        return sum(len(entry["rolls"]) for entry in log)

    paste("--as", "Ann")
    assert "--again" in paste("--author", "Shieldmaiden")
    import_pages(quest, xenforo(Said(1, "Shieldmaiden", "I <b>leap</b>. [[1d6]]")))
    assert rolls() == 1
    import_pages(quest, xenforo(Said(2, "Shieldmaiden", "I <b>leap</b>. [[1d6]]")), dice=[2])
    paste("--as", "Ann", "--again")
    assert rolls() == 3


def test_one_bad_file_imports_nothing(quest, pbp, tmp_path):
    (tmp_path / "good.html").write_text(xenforo(Said(1, "Eve", "[X] Ford")))
    (tmp_path / "post.txt").write_text("[X] Hill")
    files = tmp_path / "good.html", tmp_path / "post.txt"
    assert "--author" in pbp("-C", quest.folder, "import", *files, status=1).stderr
    assert standings(quest) == {}
    pbp("-C", quest.folder, "import", *files, "--author", "Fay", "--at", "2027-03-01 12:10")
    assert standings(quest) == {"Ford": ["Eve"], "Hill": ["Fay"]}


def test_a_vote_may_be_edited_back_on_phpbb_and_an_older_page_changes_nothing(quest):
    ways = ["North", "South", "North"]
    pages = [phpbb(Said(1, "Eve", f"[X] {way}", edits=n)) for n, way in enumerate(ways)]
    for way, page in zip(ways, pages, strict=True):
        import_pages(quest, page)
        assert list(standings(quest)) == [way]
    import_pages(quest, pages[1])
    assert list(standings(quest)) == ["North"]


def test_the_same_pasted_vote_counts_in_a_later_ballot_and_rolls_nothing_again(quest):
    def paste():
        post = ForumPost("", None, "Shieldmaiden", "[[1d6]]<br>[X] Left")
        import_posts(quest.campaign, pasted=[post])

    paste()
    quest.wait(minutes=1)
    quest.qm("[[close]] [[ballot: And now?]]")
    quest.wait(minutes=1)
    paste()
    assert standings(quest) == {"Left": ["Ann"]}
    with quest.campaign.read() as tx:
        assert tx.chain.length == 1


def test_a_folder_is_imported_and_another_thread_takes_the_qms_word(quest, pbp, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    (folder / "1.html").write_text(xenforo(Said(1, "Eve", "[X] Ford")))
    (folder / "2.HTM").write_text(xenforo(Said(2, "Fay", "[X] Ford")))
    (folder / "0.html").write_text(xenforo(Said(3, "Gil", "[X] Ship")).replace("ford.7", "ship.8"))
    (folder / "notes.txt").write_text("Buy milk.")
    assert "thread 8 on quests.example" in pbp("-C", quest.folder, "import", folder).stdout
    assert "--new-thread" in pbp("-C", quest.folder, "import", folder / "0.html", status=1).stderr
    assert standings(quest) == {"Ford": ["Eve", "Fay"]}
    pbp("-C", quest.folder, "import", folder / "0.html", "--new-thread")
    assert standings(quest)["Ship"] == ["Gil"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_post_runs_once_though_one_copy_does_not_name_its_site(quest, order):
    named = phpbb(Said(1, "Shieldmaiden", "[[1d6]]"))
    first, second = [named, named.replace("https://board.example", "")][::order]
    import_pages(quest, first, dice=[1])
    assert "0 new" in import_pages(quest, second)
