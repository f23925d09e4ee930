"""Where on the thread a ballot's votes start and end."""

import json

import pytest

from pbp.forum.bbcode import read_bbcode
from tests.support.threads import Said, import_pages, left_out, standings, thread_of, xenforo

THREADMARK = '<span class="threadmarkLabel">Two</span>'
ROUNDS = [
    *("Bede: One.\n[ ] Ford\n[ ] Hill", "A: [X] Ford", "B: [X] Ford"),
    *("Bede: Two.\n[ ] Fight\n[ ] Flee", "A: [X] Flee", "B: [X] Flee", "C: [X] Flee"),
]


@pytest.fixture
def quest(game):
    game.qm("[[forum link qm: Bede]]")
    return game


def test_a_ballot_opened_in_mid_vote_counts_from_the_last_update(quest):
    import_pages(quest, thread_of(*ROUNDS, "Bede: Or:\n[ ] Hide"))
    quest.wait(days=3)
    quest.qm("[[ballot: What now?]]")
    assert standings(quest) == {"Flee": ["A", "B", "C"]}


def test_a_threadmark_is_an_update_with_no_options(quest):
    page = thread_of("A: [X] Old", "Bede: What now?", "B: [X] New")
    import_pages(quest, page.replace('id="js-post-2">', f'id="js-post-2">{THREADMARK}'))
    quest.wait(hours=1)
    quest.qm("[[ballot: What now?]]")
    assert (standings(quest), left_out(quest)) == ({"New": ["B"]}, [("A", "before_start")])


@pytest.mark.parametrize(
    "command", ["ballot early: And now?", "ballot: Fight or flee?", "ballot from 4: Now?"]
)
@pytest.mark.parametrize("is_imported_first", [True, False])
def test_a_late_ballot_gets_its_votes_and_they_do_not_overturn_the_last(
    quest, command, is_imported_first
):
    first = quest.qm("[[ballot: Which way?]]").id
    page = thread_of(*ROUNDS, step=600)
    quest.wait(days=3)
    if is_imported_first or "from" in command:
        assert "pbp ballot early" in import_pages(quest, page)
        assert standings(quest) == {"Ford": ["A", "B"]}
        assert "“Ford” wins, with 2 votes" in quest.qm(f"[[{command}]]")
    else:
        quest.qm(f"[[{command}]]")
        assert f"pbp recount {first}" in import_pages(quest, page)
    assert standings(quest, first) == {"Ford": ["A", "B"]}
    assert standings(quest) == {"Flee": ["A", "B", "C"]}


def test_a_ballot_starts_at_the_post_that_holds_its_export(quest, pbp):
    quest.qm("[[ballot: Which way?]]")
    pbp("-C", quest.folder, "export", "bbcode", "-")
    quest.qm("Dawn. [[ballot: What now?]]")
    update, _ = read_bbcode(pbp("-C", quest.folder, "export", "bbcode", "-").stdout)
    days = 3 * 24 * 60
    posts = Said(1, "A", "[X] Ford"), Said(2, "Bede", update, days), Said(3, "B", "[X] Run", days)
    import_pages(quest, xenforo(*posts))
    assert (standings(quest), left_out(quest)) == ({"Run": ["B"]}, [("A", "before_start")])


@pytest.mark.parametrize("aside", ["Remember:\n[ ] Ford\n[ ] Hill", "Also:\n[ ] Swim", "Lunch."])
def test_a_reminder_or_an_added_option_moves_nothing(quest, aside):
    quest.qm("[[ballot: Which way?]]")
    import_pages(quest, thread_of(*ROUNDS[:2], f"Bede: {aside}", "B: [X] Swim", step=60))
    assert standings(quest) == {"Ford": ["A"], "Swim": ["B"]}


def test_a_count_from_any_post(quest, pbp):
    def voters(first, **how):
        done = pbp("-C", quest.folder, "tally", "--json", "--from", first, **how)
        return done.stderr if how else [each["voters"] for each in json.loads(done.stdout)]

    quest.qm("[[ballot: Which way?]]")
    import_pages(quest, thread_of("A: [X] Ford", "B: [X] Ford", "C: [X] Ford", first=11))
    assert voters("12") == voters("#2") == [["B", "C"]]
    assert voters("https://quests.example/threads/the-ford.7/post-13") == [["C"]]
    assert "has not been imported" in voters("99", status=1)
    assert standings(quest) == {"Ford": ["A", "B", "C"]}
    quest.qm("[[recount from 13]]")
    assert standings(quest) == {"Ford": ["C"]}


def test_a_deleted_posts_vote_goes_and_comes_back_with_it(quest):
    def sees(*posts):
        quest.wait(minutes=10)
        import_pages(quest, xenforo(*posts))
        return standings(quest)

    quest.qm("[[ballot: Which way?]]")
    old, new, last = Said(1, "A", "[X] Ford"), Said(2, "A", "[X] Hill"), Said(3, "B", "Hm.")
    assert sees(old, new, last) == sees(old) == {"Hill": ["A"]}
    assert (sees(old, last), left_out(quest)) == ({"Ford": ["A"]}, [("A", "deleted")])
    assert sees(old, new, last) == {"Hill": ["A"]}
    quest.qm("[[close]]")
    assert sees(old, last) == {"Hill": ["A"]}


def test_a_first_post_that_is_shown_on_every_page_deletes_nothing(quest):
    quest.qm("[[ballot: Which way?]]")
    posts = [Said(n, f"Reader {n}", "[X] Ford") for n in range(1, 9)]
    import_pages(quest, xenforo(*posts[:6]))
    import_pages(quest, xenforo(posts[0], *posts[6:]))
    assert len(standings(quest)["Ford"]) == 8


def test_the_qms_chatter_is_no_story_and_mails_no_one(quest):
    quest.sent()
    assert "Passed over 2 short posts" in import_pages(
        quest, thread_of("Bede: lunch", "Bede: back")
    )
    assert quest.sent() == []
    chapter = "Bede: " + "The river rose. " * 70
    import_pages(quest, thread_of(chapter, "Bede: Choose.\n[X] Ford", first=3))
    assert len(quest.sent("ann")) == 2


def test_two_updates_in_one_day_go_to_two_ballots_though_the_second_is_opened_days_later(quest):
    first = quest.qm("[[ballot: Which way?]]").id
    import_pages(quest, thread_of(*ROUNDS))
    quest.wait(days=3)
    quest.qm("[[ballot early: And now?]]")
    assert (list(standings(quest, first)), list(standings(quest))) == (["Ford"], ["Flee"])
