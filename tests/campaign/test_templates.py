import pytest

from pbp.refusal import Refusal


def override(game, name, text):
    path = game.folder / "templates" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    game.reopen()


def test_a_campaign_can_override_a_mail(game):
    override(game, "mail/relay.txt", "Hark, {{ post.speaker }}")
    game.post("Ann", "Hello.")
    assert game.sent("bob")[0].text.strip() == "Hark, Pip Underleaf"


def test_an_override_needs_only_the_phrases_that_it_changes(game):
    override(game, "notes/talk.txt", "{% macro ooc(who, words) %}(({{ words }})){% endmacro %}")
    result = game.post("Ann", "[[ooc: tea]] [[whisper qm: biscuits]]")
    assert "((tea))" in result
    assert "Ann whispers" in result


def test_a_broken_override_is_named(game):
    with pytest.raises(Refusal, match=r"relay\.txt, line 2"):
        override(game, "mail/relay.txt", "Hark\n{% if %}")


def test_the_welcome_has_a_five_line_crib(game):
    assert game.welcomes["ann"].text.partition("When you need")[0].count("[[") == 5


def test_other_files_can_still_import_from_one_that_is_partly_overridden(game):
    override(game, "notes/status.txt", "{% macro player(agenda) %}Quiet.{% endmacro %}")
    assert "Quiet." in game.post("Ann", "[[status]]")
    assert "Wed" in game.qm("[[turn 48h]]")


def test_an_overridden_phrase_is_used_inside_others(game):
    override(game, "notes/status.txt", "{% macro when(moment) %}cockcrow{% endmacro %}")
    assert "cockcrow" in game.qm("[[turn 48h]]")
    assert "cockcrow" in game.post("Ann", "[[status]]")


def test_a_broken_phrase_is_named_by_its_own_line(game):
    with pytest.raises(Refusal, match=r"talk\.txt, line 2"):
        override(game, "notes/talk.txt", "\n{{ words | no_such_filter }}")


def test_an_override_can_show_a_claims_number(game):
    claimed = "{% macro claimed(sheet, claim) %}Claim {{ claim.key }}{% endmacro %}"
    override(game, "notes/beliefs.txt", claimed)
    game.post("Ann", "[[belief goal: Cheese]]")
    claim = game.post("Ann", "[[claim goal upheld]]")
    assert f"Claim {claim.id}" in claim


@pytest.mark.parametrize(
    "macro",
    [
        "{% macro claimed(sheet, claim) %}{{ sheet.numbers(none) }}{% endmacro %}",
        "{% macro claimed(hero) %}{{ hero.name }}{% endmacro %}",
        "{% macro because(reason, since) %}{{ since }}{% endmacro %}",
    ],
)
def test_our_own_words_stand_in_for_a_macro_that_fails(game, macro):
    override(game, "notes/beliefs.txt", macro)
    game.post("Ann", "[[belief goal: Cheese]]")
    assert "claims the goal belief “Cheese”" in game.post("Ann", "[[claim goal upheld]]")
    game.reopen()
    with game.campaign.read() as tx:
        assert "“claimed” in notes/beliefs.txt" in tx.template_faults()


def test_our_own_mail_stands_in_for_one_that_fails(game):
    override(game, "mail/relay.txt", "{{ no_such_thing }}")
    game.post("Ann", "Hello.")
    assert "Hello." in game.sent("bob")[0].text


def test_a_macro_cannot_change_the_game(game):
    meddling = "{% macro declared(sheet) %}{{ sheet.notes.append('Mine') }}Done.{% endmacro %}"
    override(game, "notes/beliefs.txt", meddling)
    assert "Done." in game.post("Ann", "[[belief goal: Cheese]]")
    assert game.sheet("Ann").notes == []


def test_a_live_object_is_never_given_to_a_macro(game):
    with game.campaign.read() as tx, pytest.raises(TypeError, match="plain values"):
        tx.phrase("talk.aloud", words=[{"state": tx.state}])
