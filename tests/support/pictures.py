"""Pictures as a phone takes them."""

from email import message_from_bytes, policy
from io import BytesIO

from PIL import ExifTags, Image
from pypdf import PdfWriter
from pypdf.annotations import Text

HOME = b"12 Acacia Avenue"


def photo(kind="JPEG"):
    """It lies on its side, and says where it was taken."""
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    tags[ExifTags.Base.ImageDescription] = HOME.decode()
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 35.0, 0.0)}
    Image.new("RGB", (16, 8), "green").save(saved := BytesIO(), kind, exif=tags)
    return saved.getvalue()


def with_picture(raw, name="photo.jpg"):
    message = message_from_bytes(raw, policy=policy.SMTP.clone(max_line_length=998))
    message.add_attachment(photo(), "image", "jpeg", filename=name)
    return message.as_bytes()


def scan():
    """A PDF that names its maker in three places, and whose one page is a tagged photo."""
    Image.open(BytesIO(photo())).save(plain := BytesIO(), "PDF", author=HOME.decode())
    pdf = PdfWriter(clone_from=plain)
    pdf.xmp_metadata = b"<x:xmpmeta>" + HOME + b"</x:xmpmeta>"
    pdf.pages[0]["/Resources"]["/XObject"]["/image"]._data = photo()
    pdf.add_annotation(0, Text(rect=(0, 0, 4, 4), text="The ford", title_bar=HOME.decode()))
    pdf.write(saved := BytesIO())
    return saved.getvalue()
