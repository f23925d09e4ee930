from email import message_from_bytes, policy
from io import BytesIO
from random import Random

import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageChops

from pbp import images
from pbp.campaign.notifications import Attachment
from pbp.posting.shell import post_from_shell
from pbp.refusal import Refusal
from tests.support.pictures import HOME, photo


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(images, "LIGHT", 10_000)
    monkeypatch.setattr(images, "PHOTO_PIXELS", 30_000)
    monkeypatch.setattr(images, "DRAWING_PIXELS", 60_000)


def noise(kind, mode="RGB", **options):
    pixels = Random(1).randbytes(400 * 300 * len(mode))
    Image.frombytes(mode, (400, 300), pixels).save(saved := BytesIO(), kind, **options)
    return saved.getvalue()


def opened(content):
    return Image.open(BytesIO(content))


def test_a_heavy_photo_is_made_smaller_and_upright_and_loses_its_tags(small_limits):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.ImageDescription] = 6, HOME.decode()
    clean = images.without_tags(noise("JPEG", exif=tags), shrink=True)
    assert opened(clean).size == (150, 200) and HOME not in clean


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "JPEG"), ("RGBA", "PNG")])
def test_a_heavy_drawing_keeps_more_detail_and_any_transparency(small_limits, mode, kind):
    clean = opened(images.without_tags(noise("PNG", mode), shrink=True))
    assert (clean.format, clean.size) == (kind, (282, 212))


def test_a_light_map_is_passed_on_as_it_is():
    Image.new("P", (4000, 3000)).save(saved := BytesIO(), "PNG")
    assert images.without_tags(saved.getvalue(), shrink=True) == saved.getvalue()


@pytest.mark.parametrize("by_mail", [True, False])
def test_an_iphones_heic_reaches_the_table_as_a_jpeg(game, by_mail):
    pillow_heif.register_heif_opener()
    sideways = opened(photo())
    sideways.save(saved := BytesIO(), "HEIF", exif=sideways.info["exif"])
    heic = saved.getvalue()
    assert HOME in heic
    if by_mail:
        letter = message_from_bytes(game.letter("Ann", "My map."), policy=policy.SMTP)
        letter.add_attachment(heic, "application", "octet-stream", filename="IMG_1.HEIC")
        game.receive(letter.as_bytes(), trust=True)
    else:
        post_from_shell(game.campaign, [], pictures=[Attachment("IMG_1.HEIC", "image/heic", heic)])
    (relayed,) = game.sent("bob")[0].message.iter_attachments()
    assert (relayed.get_filename(), relayed.get_content_type()) == ("IMG_1.jpg", "image/jpeg")
    assert opened(relayed.get_content()).size == (8, 16) and HOME not in relayed.get_content()


def test_a_heavy_heic_is_made_smaller_with_no_seams(small_limits):
    pillow_heif.register_heif_opener()
    whole = Image.blend(
        Image.linear_gradient("L").resize((400, 300)), opened(noise("PNG", "L")), 0.2
    )
    whole = whole.convert("RGB").resize((403, 301))
    whole.save(saved := BytesIO(), "HEIF", quality=90, enc_params={"preset": "ultrafast"})
    clean = opened(images.without_tags(saved.getvalue(), shrink=True))
    assert (clean.format, clean.size) == ("JPEG", (202, 151))
    assert ImageChops.difference(clean, whole.reduce(2)).convert("L").getextrema()[1] < 25


def test_a_damaged_heic_is_not_passed_on():
    assert images.without_tags(b"\0\0\0\x18ftypheic" + bytes(40)) is None


def test_the_limit_on_a_posts_pictures_is_on_what_is_sent(game, small_limits, monkeypatch):
    heavy = Attachment("a.jpg", "image/jpeg", noise("JPEG", quality=95))
    monkeypatch.setattr("pbp.posting.pictures.MAX_PICTURE_BYTES", len(heavy.content) - 1)
    with pytest.raises(Refusal, match=r"Nothing was sent, since a\.jpg"):
        post_from_shell(game.campaign, ["Look there."], pictures=[heavy] * 20)
    assert not game.sent("bob")
    post_from_shell(game.campaign, ["Look there."], pictures=[heavy] * 2)
    assert len(list(game.sent("bob")[0].message.iter_attachments())) == 2
