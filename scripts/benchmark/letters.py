"""The posts that the benchmark's players write."""

import textwrap
from datetime import UTC, datetime
from email import policy
from email.message import EmailMessage
from email.utils import make_msgid
from functools import cache
from io import BytesIO
from random import Random

import pillow_heif
from PIL import ExifTags, Image

from pbp.images import picture_type

WORDS = "the boar ford hall spear night rain track oak mead hound and of to a in under".split()  # noqa: SIM905
TWO_ROLLS = "[[check hunt vs 8]] [[2d6+1 vs 8 # leap the ditch]]"
FIGHT = "[[foes 3 wolves hp 200 damage 1d2]] [[fight sides]] [[foes attack always]]"
PHOTO_EVERY = 200


def story(random, size, commands=TWO_ROLLS):
    """About so many bytes of wrapped prose, with some Markdown, and then the commands."""
    paragraphs = [" ".join(random.choices(WORDS, k=size // 24)).capitalize() for _ in range(5)]
    paragraphs[1] += " and I *must* find the **white hart**"
    return "\n\n".join([*(textwrap.fill(f"{each}.", 72) for each in paragraphs), commands])


def plain(sender, to, text):
    message = EmailMessage(policy.SMTP)
    message["From"], message["To"], message["Subject"] = f"{sender}@players.test", to, "Re: Hunt"
    message["Date"], message["Message-ID"] = datetime.now(UTC), make_msgid(domain="players.test")
    message.set_content(text)
    return message


def reply(random, sender, to, commands=TWO_ROLLS, *, attached=None):
    """A post of 1 KB as Gmail sends it: text and HTML, each above 20 KB of quoted thread."""
    text, (quoted_text, quoted_html) = story(random, 1_000, commands), _quoted_thread()
    wrote = f"On Mon, 1 Mar 2027 at 12:00, The game &lt;{to}&gt; wrote:"
    plain_wrote = wrote.replace("&lt;", "<").replace("&gt;", ">")
    message = plain(sender, to, f"{text}\n\n{plain_wrote}\n{quoted_text}")
    message.add_alternative(
        f'<div dir="ltr">{_html(text)}</div><br><div class="gmail_quote">'
        f'<div class="gmail_attr">{wrote}<br></div>'
        f'<blockquote class="gmail_quote">{quoted_html}</blockquote></div>',
        subtype="html",
    )
    if attached:
        kind = picture_type(attached).removeprefix("image/")
        message.add_attachment(attached, "image", kind, filename=f"map.{kind}")
    return message


def session(random, to, posts, players):
    """Everyone posts in turn. A third of it is fighting, with a whisper or a photo now and then."""
    for number in range(posts):
        seat, lap = number % (players + 1), number // (players + 1) % 9
        if seat == 0:
            sender, commands = "qm", {0: f"[[scene: Day {number}]]", 5: FIGHT, 8: "[[peace]]"}
            commands = commands.get(lap, "[[1d6 # weather]]")
        else:
            sender, commands = f"p{seat - 1}", "[[attack wolf]]" if 5 <= lap < 8 else TWO_ROLLS
        if number % 25 == 24 and seat:
            commands += " [[whisper qm: I keep the ring]]"
        attached = photo() if number % PHOTO_EVERY == 100 else None
        yield reply(random, sender, to, commands, attached=attached)


def with_photos(random, to, posts, players, attached=None):
    for number in range(posts):
        yield reply(random, f"p{number % players}", to, attached=attached or photo())


@cache
def photo():
    """Twelve megapixels on their side, in 5 MB, with detail at every scale."""
    random, size = Random(1), (4032, 3024)
    image = Image.new("RGB", size, "tan")
    for shrunk, share in ((64, 0.5), (8, 0.3), (1, 0.125)):
        small = size[0] // shrunk, size[1] // shrunk
        layer = Image.frombytes("RGB", small, random.randbytes(small[0] * small[1] * 3))
        image = Image.blend(image, layer.resize(size), share)
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    image.save(saved := BytesIO(), "JPEG", quality=92, exif=tags)
    return saved.getvalue()


def iphone_photo():
    """The same photo as a HEIC."""
    pillow_heif.register_heif_opener()
    quickly = {"preset": "ultrafast"}
    Image.open(BytesIO(photo())).save(saved := BytesIO(), "HEIF", quality=45, enc_params=quickly)
    return saved.getvalue()


@cache
def _quoted_thread():
    thread = "\n\n".join(story(Random(n), 1_000, "«2d6+1 (3, 4) = 8 · #12»") for n in range(19))
    return textwrap.indent(thread, "> ", lambda _: True), _html(thread)


def _html(text):
    return "\n<div><br></div>\n".join(f"<div>{paragraph}</div>" for paragraph in text.split("\n\n"))
