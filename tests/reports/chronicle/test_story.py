import pytest

from pbp.game.members import Member, Role
from pbp.game.splitting import split_post
from pbp.posting.recording import play_and_record
from pbp.posting.submission import Submission
from pbp.reports.chronicle import outline, site
from tests.support.chronicle import PNG, Chronicle, post_picture


def test_the_story_is_told_by_scene_with_rolls_in_place(game):
    game.post("Bob", "Before it all.")
    game.qm("[[scene: The Larder]]\n\nThe door is *ajar*.")
    climb = game.post("Ann", "I climb [[dare climbing vs 7]] and look down.", dice=[6])
    game.qm("And so to bed. [[scene: The Attic]] Morning comes.")
    book = Chronicle(game)
    assert book.words("index.html", ".contents h3") == ["Prologue", "The Larder", "The Attic"]
    assert book.words("index.html", ".excerpt")[1] == "The door is ajar."
    assert book.words("scene-1.html", ".story") == [
        "The door is ajar.",
        f"I climb Climbing 1d12 6 +2 knack = 8 vs 7 success #{climb.id} and look down.",
        "And so to bed.",
    ]
    assert book.find("scene-1.html", f'#post-{climb.post.id} a[href="#post-{climb.post.id}"]')
    assert book.words("scene-2.html", ".story") == ["Morning comes."]


def test_a_game_with_no_story_yet_has_a_chronicle(new_game):
    assert "The story has not yet begun." in Chronicle(new_game(players=()))


def test_a_long_scene_is_paged(game, monkeypatch):
    monkeypatch.setattr(outline, "POSTS_ON_A_PAGE", 2)
    monkeypatch.setattr(outline, "WORDS_ON_A_PAGE", 5)
    for text in ["[[scene: The Larder]] one", "two", "a post of many words", "four"]:
        game.qm(text)
    book = Chronicle(game)
    pages = ["scene-1.html", "scene-1-2.html", "scene-1-3.html"]
    told = [book.words(page, ".story") for page in pages]
    assert told == [["one", "two"], ["a post of many words"], ["four"]]
    assert [a.attributes["href"] for a in book.find(pages[1], ".turn a")] == pages[::2]


def test_what_was_undone_or_ruled_on_is_marked_and_linked(game):
    first = game.post("Ann", "[[1d20 vs 10]]", dice=[9])
    second = game.post("Bob", "[[1d6]]", dice=[2])
    game.qm("[[scene: Later]]")
    ruled = game.qm(f"[[rule {first.id} vs 9]]")
    undone = game.qm(f"[[undo {second.id}]]")
    book = Chronicle(game)
    assert book.words("scene-0.html", ".reruled .total") == ["9"]
    assert book.words("scene-0.html", "del .total") == ["2"]
    assert [(a.text(), a.attributes["href"]) for a in book.find("scene-0.html", ".mark")] == [
        (f"re-ruled by #{ruled.id}", f"scene-1.html#post-{ruled.post.id}"),
        (f"taken back by #{undone.id}", f"scene-1.html#post-{undone.post.id}"),
    ]

    again = game.qm(f"[[rule {first.id} vs 12]] [[undo {undone.id}]]")
    book = Chronicle(game)
    assert book.words("scene-0.html", ".mark") == [f"re-ruled by #{again.id}"]
    assert book.words("scene-1.html", ".mark") == [
        f"re-ruled by #{again.id}",
        f"taken back by #{again.id + 1}",
    ]


def test_entry_numbers_are_links(game):
    roll = game.post("Ann", "[[1d6]]")
    undone = game.qm(f"[[scene: Later]] [[undo {roll.id}: not #999]]").post.entries[1]
    book = Chronicle(game)
    assert [(a.text(), a.attributes["href"]) for a in book.find("scene-1.html", ".number")] == [
        (f"#{roll.id}", f"scene-0.html#post-{roll.post.id}"),
        (f"#{undone.id}", f"#entry-{undone.id}"),
    ]
    assert book.find("scene-1.html", f"#entry-{undone.id}")


def test_a_post_has_the_same_address_in_every_copy(game, monkeypatch):
    monkeypatch.setattr(outline, "POSTS_ON_A_PAGE", 2)
    game.qm("[[scene: The Larder]] [[clock Alarm 4]]")
    for text in ["[[whisper qm: a]]", "One.", "[[secret 1d6]]", "Two.", "[[whisper qm: b]]", "Go."]:
        game.post("Ann", text)
    game.qm("[[scene Ann: The Mere]] Mist.")
    game.qm("It lifts. [[cross out Alarm]]", scene="2")

    def addresses(reader):
        book = Chronicle(game, reader)
        pages = (page.name for page in book.folder.glob("scene-*.html"))
        return {(page, post.id) for page in pages for post in book.find(page, "article")}

    assert len(addresses(None)) == 5
    assert addresses(None) < addresses("Ann") <= addresses("qm")


def test_each_copy_has_the_notebook_as_its_reader_knows_it(game):
    game.qm("[[premise: *Mice* at war]] [[npc Reeve: sour]] [[secret lore Reeve: TRAITOR]]")
    game.qm("[[loot: 30 pennies]] [[describe Pip: small and brown]]")
    book = Chronicle(game)
    assert book.words("notebook.html", "article") == ["Reeve sour", "30 pennies"]
    assert book.words("index.html", ".premise em") == ["Mice"]
    assert book.words("character-1.html", ".premise") == ["small and brown"]
    assert "TRAITOR" not in book
    assert "Reeve private sour TRAITOR" in Chronicle(game, "qm").words("notebook.html", "article")


def test_a_scene_that_was_taken_back_starts_no_chapter(game):
    game.qm("[[scene: The Larder]]")
    slip = game.qm("[[scene: The Atic]]")
    game.qm(f"[[undo {slip.id}]]")
    assert Chronicle(game).words("index.html", ".contents h3") == ["The Larder"]


def test_pictures_are_shown_under_names_of_our_own(game):
    post_picture(game, "", name="../index.html")
    post_picture(game, "The deed.", "deed.pdf", b"%PDF-1.7", "application/pdf")
    post_picture(game, "[[ooc: my new cat]]", content=PNG + b"cat")
    post_picture(game, "[[whisper Ann: for you]]", content=PNG + b"treasure")
    book = Chronicle(game)
    (image,) = book.find("scene-0.html", "img")
    assert image.attributes["alt"] == "../index.html"
    assert (book.folder / image.attributes["src"]).read_bytes() == PNG
    assert book.words("scene-0.html", 'a[href$=".pdf"]') == ["deed.pdf"]
    assert len(list(book.folder.glob("*.png"))) == 1


@pytest.fixture
def secrets(game):
    game.import_sheet("npc", "Owl\nKnacks\n- SWOOPING")
    game.post("Ann", "I wait. [[whisper qm: ANNS]] [[secret 1d6 # HERS]] [[ooc: HOLIDAY]]")
    game.post("Bob", "[[whisper qm: BOBS]] [[help]]")
    game.attempt("Ann", "[[dance BADLY]]")
    game.qm("[[note: PLOT]] [[introduce Owl]] [[dare TALONS as Owl]] [[player list]]")
    blind = game.post("Ann", "[[blind 1d20 vs 3 # UNSEEN]]")
    game.qm(f"[[rule {blind.id} vs 4]] [[call Pip dare climbing vs 987 hidden]]")
    game.post("Ann", "[[dare climbing]]")
    return ["ANNS", "HERS", "BOBS", "UNSEEN", "re-ruled by", "Talons", "&nbsp;987"]


@pytest.mark.parametrize(
    ("reader", "known"),
    [
        (None, []),
        ("Ann", ["ANNS", "HERS"]),
        ("Bob", ["BOBS"]),
        ("qm", ["ANNS", "HERS", "BOBS", "UNSEEN", "re-ruled by", "Talons", "&nbsp;987"]),
    ],
)
def test_each_copy_holds_only_its_readers_secrets(game, secrets, reader, known):
    book = Chronicle(game, reader)
    never = ["SWOOPING", "HOLIDAY", "BADLY", "PLOT", "players.test", "pbp.test"]
    assert [words for words in secrets + never if words in book] == known
    assert ("own copy" in book) == bool(reader)
    assert book.words("index.html", ".hero b") == ["Pip Underleaf", "Tansy"]


def test_a_forum_readers_post_is_no_part_of_the_story(game):
    game.qm("[[call Pip 1d100 best 3]]")
    with game.campaign.write() as tx:
        reader = Member(key="reader:lurker", name="Lurker", role=Role.READER)
        post = play_and_record(
            tx, Submission(reader, split_post(game.campaign.ruleset, "[[1d100]]"), "forum")
        )
    assert post.entries[0].rolls
    assert "Lurker" not in Chronicle(game)


def test_closed_ballots_are_shown_with_their_counts(game):
    opened = game.qm("[[ballot: Which way?]]")
    game.post("Ann", "[X] The drain\n[X] The stairs")
    game.post("Bob", "[x] the stairs.")
    game.wait(hours=1)
    game.qm("[[close]] [[ballot: And then?]]")
    book = Chronicle(game)
    assert book.words("ballots.html", ".ballot h2") == ["Which way?"]
    assert book.words("ballots.html", ".ballot li") == [
        "The stairs chosen 2 Ann, Bob",
        "The drain 1 Ann",
    ]
    assert book.find("ballots.html", f'a[href="scene-0.html#post-{opened.post.id}"]')


def test_progress_comes_to_the_promised_steps(game, tmp_path):
    game.post("Ann", "Squeak.")
    game.post("Ann", "[[whisper qm: psst]]")
    done = []
    with game.campaign.read() as tx:
        site.write(tx, None, tmp_path / "site", done.append)
        assert sum(done) == site.steps(tx) > 0


def test_the_log_numbers_scenes_as_the_chronicle_does(game, pbp):
    game.qm("[[scene: The Mill]] One.")
    slip = game.qm("[[scene: Oops]] Two.")
    game.qm(f"[[undo {slip.id}]] Three.")
    game.qm("[[scene: Slip]] [[scene: The Mill]] Four.")
    assert Chronicle(game).words("index.html", ".contents h3") == ["The Mill", "Slip", "The Mill"]
    words = ("One.", "Two.", "Three.", "Four.")
    for scene, expected in (("1", words[:3]), ("3", words[3:]), ("mill", words)):
        shown = pbp("-C", game.folder, "log", "--scene", scene).stdout
        assert tuple(word for word in words if word in shown) == expected
    assert "no scene called" in pbp("-C", game.folder, "log", "--scene", "4", status=1).stderr


def test_a_renamed_heros_old_posts_keep_their_links(game):
    game.qm("[[scene: The Larder]]")
    game.post("Ann", "I climb the dresser.")
    game.qm("[[set Pip name Mildred: in disguise]]")
    chronicle = Chronicle(game)
    (link,) = (a for a in chronicle.find("scene-1.html", ".byline a") if "Pip" in a.text())
    assert chronicle.words(link.attributes["href"], "h1") == ["Mildred"]


def test_a_ballot_lists_an_option_with_no_votes_and_the_casting_vote(game):
    game.qm("[[ballot: Which way?]]\n\n[ ] Drain\n[ ] Stairs\n[ ] Chimney")
    game.post("Ann", "[X] Drain")
    game.post("Bob", "[X] Stairs")
    game.qm("[[close]] [[tiebreak: Stairs]]")
    listed = Chronicle(game).words("ballots.html", ".ballot li")
    assert sorted(listed) == ["Chimney 0", "Drain 1 Ann", "Stairs casting vote 1 Bob"]
