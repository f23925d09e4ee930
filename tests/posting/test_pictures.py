from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

from pbp.campaign.notifications import Attachment
from pbp.game.splitting import split_post
from pbp.images import without_tags
from pbp.posting.shell import post_from_shell
from tests.support.pictures import HOME, photo, scan, with_picture


def attached(mails):
    return {mail.member for mail in mails if list(mail.message.iter_attachments())}


@pytest.mark.parametrize(
    ("author", "text", "readers"),
    [
        ("qm", "A map. [[note: a trap]] [[secret 1d6]]", {"ann", "bob"}),
        ("qm", "[[aloud: A map.]] [[note: a trap]]", {"ann", "bob"}),
        ("qm", "[[whisper Ann: a map]] [[note: a fake]]", {"ann"}),
        ("qm", "[[scene Bob: The Mere]] A map.", {"bob"}),
        ("qm", "[[note: a map]]", set()),
        ("Ann", "A map.", {"bob", "qm"}),
        ("Ann", "[[whisper qm: a map]]", {"qm"}),
        ("Ann", "Hm. [[whisper Bob: a map]]", {"qm"}),
    ],
)
def test_a_picture_goes_with_the_prose_or_else_with_the_private_part(game, author, text, readers):
    game.sent()
    picture = Attachment("map.jpg", "image/jpeg", photo())
    post_from_shell(game.campaign, split_post(game.campaign.ruleset, text), author, [picture])
    assert attached(game.sent()) == readers


def test_a_whispered_picture_reaches_a_qm_who_takes_the_digest(game):
    game.qm("[[player set qm delivery digest]]")
    game.receive(with_picture(game.letter("Ann", "[[whisper qm: my map]]")), trust=True)
    mails = game.sent()
    assert attached(mails) == {"qm"}
    assert "Passed on to only you and the QM: photo.jpg" in mails[-2].text + mails[-1].text


@pytest.mark.parametrize(("answer", "readers"), [("everyone", {"bob", "qm"}), ("no one", set())])
def test_a_player_is_asked_about_a_picture_that_could_be_a_secret(game, answer, readers):
    game.receive(with_picture(game.letter("Ann", "Look. [[whisper qm: my map]]")), trust=True)
    receipt = game.sent("ann", "receipt")[0]
    assert "Who else should?" in receipt.text
    game.mail("Ann", answer, replying_to=receipt)
    assert attached(game.sent()) == readers


def test_no_camera_tag_leaves_in_a_relay_or_the_chronicle(game, pbp, tmp_path):
    game.receive(with_picture(game.letter("Ann", "My garden.")), trust=True)
    (relayed,) = game.sent("bob")[-1].message.iter_attachments()
    pbp("-C", game.folder, "export", "html", tmp_path / "site")
    (published,) = (tmp_path / "site").rglob("*.jpg")
    assert HOME in photo()
    assert HOME not in relayed.get_content() + published.read_bytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_stripped_picture_is_still_upright(kind):
    clean = without_tags(photo(kind))
    assert HOME not in clean
    with Image.open(BytesIO(clean)) as image:
        assert (image.size, dict(image.getexif())) == ((8, 16), {})


def test_a_damaged_picture_with_tags_is_not_passed_on():
    assert without_tags(photo()[:200]) is None


def test_a_pdf_is_passed_on_without_its_makers_name_or_its_photos_tags(game):
    game.qm("The deed.", pictures=[Attachment("deed.pdf", "application/pdf", scan())])
    (sent,) = game.sent("bob")[-1].message.iter_attachments()
    pdf = PdfReader(BytesIO(sent.get_content()))
    assert scan().count(b"Acacia") == 3 and b"Acacia" not in sent.get_content()
    assert not pdf.metadata and pdf.pages[0].images[0].image.size == (16, 8)
    assert pdf.pages[0].annotations[0]["/Contents"] == "The ford"


def test_a_pdf_that_cannot_be_read_is_left_out(game):
    game.post(
        "Ann", "The deed.", pictures=[Attachment("deed.pdf", "application/pdf", scan()[:-900])]
    )
    assert "Not passed on: deed.pdf" in game.sent("ann")[-1].text


def test_once_a_picture_is_let_through_no_one_is_told_that_it_is_still_held(game):
    game.receive(with_picture(game.letter("Ann", "Look. [[whisper Bob: psst]]")), trust=True)
    game.mail("Ann", "Bob", replying_to=game.sent("ann")[-1])
    (receipt,) = game.sent("ann")
    assert "Passed on to" in receipt.text and "still held" not in receipt.text
