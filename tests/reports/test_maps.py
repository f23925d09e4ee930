from pbp.campaign.notifications import Attachment


def attach(name):
    return {"pictures": [Attachment(name, "application/pdf", f"%PDF-{name}".encode())]}


def asked(game, name, text):
    """The files in each mail that answers."""
    game.sent()
    game.mail(name, text, replying_to=game.welcomes[name.lower()])
    return [
        [each.get_content() for each in mail.message.iter_attachments()] for mail in game.sent()
    ]


def test_the_map_is_the_latest_picture_called_one_or_else_the_qms_latest(game):
    assert "No map" in game.refused("Ann", "[[map]]")
    game.qm("The inn.", **attach("inn.pdf"))
    game.post("Bob", "My cat.", **attach("cat.pdf"))
    assert asked(game, "Ann", "[[map]]") == [[b"%PDF-inn.pdf"]]
    game.qm("Wantage.", **attach("town_map.pdf"))
    game.qm("A troll.", **attach("troll.pdf"))
    assert asked(game, "Ann", "[[map please]] [[map]]") == [[b"%PDF-town_map.pdf"]]
    assert asked(game, "Ann", "[[map of the Inn]]") == [[b"%PDF-inn.pdf"]]
    assert "No picture" in game.refused("Ann", "[[map moon]]")


def test_a_private_map_goes_only_to_its_readers_and_in_private(game):
    game.qm("A map.", **attach("open.pdf"))
    game.qm("A map.", to="Ann", **attach("treasure.pdf"))
    game.qm("[[draft later]] A map.", **attach("unsent.pdf"))
    assert asked(game, "Bob", "[[map]]") == [[b"%PDF-open.pdf"]]
    assert asked(game, "Ann", "[[date]] [[map]]") == [[], [b"%PDF-treasure.pdf"]]


def test_a_retracted_map_is_gone(game):
    game.qm("A map.", **attach("right.pdf"))
    game.qm("A map.", **attach("wrong.pdf"))
    game.qm("[[retract]]")
    assert asked(game, "Ann", "[[map]]") == [[b"%PDF-right.pdf"]]


def test_maps_that_would_not_fit_in_one_mail_are_refused(game, monkeypatch):
    game.qm("The inn.", **attach("inn.pdf"))
    game.qm("The ford.", **attach("ford.pdf"))
    monkeypatch.setattr("pbp.reports.maps.MAX_PICTURE_BYTES", 20)
    assert "Ask again" in game.attempt("Ann", "[[map inn]] [[map ford]]")


def test_the_shell_saves_the_map_under_a_name_of_our_own(game, pbp):
    post = game.qm("A map.", **attach("../campaign.toml")).post
    assert f"maps/post-{post.id}-1.pdf" in pbp("-C", game.folder, "map").output
    assert (game.folder / f"maps/post-{post.id}-1.pdf").read_bytes().startswith(b"%PDF")
