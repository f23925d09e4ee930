from pbp.schedule.digest import nightly
from tests.support.systems import HILLFOLK, numbers


def test_a_roll_shows_where_each_number_is_from_and_gives_its_outcome(game):
    reply = game.post("Ann", "[[risk bold +2: the ford]]", [3, 4])
    assert "Risk bold (the ford): 2d6 (3, 4) +1 bold +2 Ann’s own = 10" in reply
    assert "Clean." in reply and (reply.roll.success, reply.roll.target) == (True, None)
    assert "Scarred. Scars +1, now 1." in game.post("Ann", "[[sly]]", [3, 4])
    assert "Did you mean [[risk bold]]" in game.refused("Ann", "[[risk blod]]")


def test_a_cost_is_paid_first_or_no_dice_are_drawn(game):
    assert "Charms -2, now 0 of 3" in game.post("Ann", "[[wish]]", [4])
    assert "takes 2 Charms, and Wyn Ash has 0" in game.refused("Ann", "[[wish]]")


def test_rulings_and_undo_put_an_outcomes_effects_right(game):
    missed = game.post("Ann", "[[risk sly]]", [3, 4])
    game.post("Ann", "[[risk sly]]", [1, 1])
    ruled = game.qm(f"[[rule {missed.id} bold]]", [])
    assert (ruled.roll.faces, ruled.roll.total, numbers(game)["scars"]) == ([3, 4], 8, 1)
    again = game.qm(f"[[rule {missed.id} mod -2]]", [])
    assert (again.roll.success, numbers(game)["scars"]) == (False, 2)
    for entry, scars in ((again, 1), (ruled, 2), (missed, 1)):
        game.qm(f"[[undo {entry.id}]]")
        assert numbers(game)["scars"] == scars


def test_voiding_a_roll_that_was_ruled_on_takes_back_what_the_ruling_did(game):
    hit = game.post("Ann", "[[risk bold]]", [3, 4])
    game.qm(f"[[rule {hit.id} mod -3]]", [])
    game.qm(f"[[rule {hit.id} void]]", [])
    assert numbers(game)["scars"] == 0


def test_a_target_moves_the_line_between_success_and_failure(game):
    assert "= 8 vs 9: failure" in game.post("Ann", "[[risk bold vs 9]]", [3, 4])
    assert "Messy" in game.post("Ann", "[[risk sly vs 5]]", [3, 4])


def test_a_hidden_target_or_a_blind_roll_shows_no_verdict_in_mail_or_on_the_sheet(game):
    game.qm("[[call Ann risk bold vs 11 hidden]]")
    game.sent()
    game.post("Ann", "[[risk bold]] [[blind risk sly]]", [3, 4, 1, 1])
    mails = game.sent()
    for mail in mails:
        if mail.member != "qm":
            assert not any(
                word in mail.text + mail.html for word in ("Scar", "failure", "roll lost")
            )
    assert numbers(game)["scars"] == 0
    assert any("[[mark scars +1 as Wyn Ash]]" in mail.text for mail in mails)


def test_an_opposed_roll_against_an_npc(game):
    game.import_sheet("npc", "Troll\nBold 3")
    game.qm("[[call Ann risk sly against Troll risk bold]]", [1, 1])
    assert "goes to Wyn Ash" in game.post("Ann", "[[risk sly]]", [4, 4])


def test_a_formula_that_fails_after_the_dice_leaves_them_standing(playing):
    game = playing(HILLFOLK.replace("total >= 10", "10 / (total - 8) > 1"))
    reply = game.post("Ann", "[[risk bold]]", [3, 4])
    assert (reply.roll.faces, reply.roll.success) == ([3, 4], None)
    assert "The dice stand" in reply


def test_two_picks_make_a_pool_that_a_ruling_grows_and_shrinks_on_the_same_dice(playing):
    game = playing(
        HILLFOLK + '[rolls.pool]\npick = ["stats", "rank"]\npicks = 2\ndice = "{it+mod}d6>=5"'
    )
    rolled = game.post("Ann", "[[pool rank + bold]]", [6, 2, 5])
    assert game.qm(f"[[rule {rolled.id} mod -1]]", []).roll.faces == [6, 2]
    assert game.qm(f"[[rule {rolled.id} mod 1]]", [1]).roll.faces == [6, 2, 5, 1]
    assert "no dice" in game.refused("Ann", "[[pool sly]]")


def test_the_turn_order_waits_for_players_and_passes_the_absent(game):
    game.import_sheet("Bob", "Cole")
    assert "Round 1: Wyn Ash, Cole, 3 wolves. Up now: Wyn Ash." in game.qm("[[fight 3 wolves]]")
    assert "Wyn Ash’s turn" in game.post("Ann", "[[status]]")
    game.post("Bob", "[[done]]")
    assert "Up now: 3 wolves." in game.post("Ann", "[[done]]")
    game.post("Ann", "[[away 3 days]]")
    reply = game.qm("[[next]]")
    assert "Wyn Ash is away" in reply and "Round 2" in reply and "Up now: Cole" in reply
    game.qm("[[peace]]")
    assert "no fight" in game.refused("Bob", "[[done]]")


def test_a_rolls_name_may_be_several_words(playing, pbp):
    game = playing(HILLFOLK.replace("rolls.risk", 'rolls."Hack and Slash"'))
    game.qm("[[call Wyn hack and slash bold]]")
    assert "answers #" in game.post("Ann", "[[Hack and slash bold]]", [3, 4])
    assert "2d6" in pbp("-C", game.folder, "hack-and-slash", "sly", "--as", "Ann").output


def test_a_secret_roll_leaves_no_trace_on_a_sheet_that_all_can_read(game):
    missed = game.post("Ann", "[[secret risk sly]]", [1, 1])
    assert "[[mark scars +1 as Wyn Ash]]" in game.qm(f"[[rule {missed.id} mod 1]]", [])
    assert numbers(game)["scars"] == 0
    assert "cannot be secret" in game.refused("Ann", "[[secret wish]]")


def test_a_fight_in_a_private_scene_is_its_own_and_names_no_unknown_npc(game):
    game.import_sheet("Bob", "Cole")
    game.import_sheet("npc", "Wolf King")
    assert "Round 1: Wyn Ash, wolf." in game.qm("[[scene Ann: The Mere]] [[fight wolf]]")
    assert "[[done]]" in game.sent("ann")[-1].text
    assert "no fight" in game.refused("Bob", "[[round]]")


def test_the_digest_and_the_chronicle_tell_of_rolls_and_sheets(game, pbp, tmp_path):
    game.post("Ann", "Onward. [[risk sly]] [[secret risk bold]]", [1, 1, 6, 6])
    nightly.send_now(game.campaign)
    (digest,) = game.sent("ann", kind="digest")
    assert "Scarred." in digest.text and "  Scars: 0 → 1" in digest.text
    pbp("-C", game.folder, "export", "html", tmp_path / "site")
    site = "".join(page.read_text("utf-8") for page in (tmp_path / "site").glob("*.html"))
    assert "Scarred." in site and "12 stones" in site and "Clean" not in site


def test_what_does_not_fit_on_a_meter_is_said(playing):
    game = playing(HILLFOLK.replace("scars = 1", "hurt = 2"))
    assert "Hurt +5, now 5 of 5 (7 did not fit)" in game.post("Ann", "[[mark hurt 12]]")
    assert "Hurt stays at 5 of 5 (2 did not fit)." in game.post("Ann", "[[sly]]", [1, 1])
    assert "now 0 of 3 (1 could not be taken)" in game.post("Ann", "[[lose 3 charms]]")
    assert "(2 could not be taken)" in game.qm("[[overrule wish as Wyn]]")


def test_a_foe_with_no_sheet_is_given_one_as_the_refusal_says(game):
    game.qm("[[fight 2 guards, the captain]]")
    for command in ("mark hurt 1 as the captain", "risk bold as captain"):
        assert "[[sheet import npc: the captain]]" in game.refused("qm", f"[[{command}]]")
    game.qm("[[sheet import npc: the captain]]")
    assert "Hurt +1" in game.qm("[[mark hurt 1 as the captain]]")
