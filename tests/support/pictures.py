"""Pictures as a phone takes them."""

from email import message_from_bytes, policy
from io import BytesIO

from PIL import ExifTags, Image

HOME = b"12 Acacia Avenue"


def photo(kind="JPEG"):
    """It lies on its side, and says where it was taken."""
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    tags[ExifTags.Base.ImageDescription] = HOME.decode()
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 35.0, 0.0)}
    Image.new("RGB", (16, 8), "green").save(saved := BytesIO(), kind, exif=tags)
    return saved.getvalue()


def with_picture(raw):
    message = message_from_bytes(raw, policy=policy.SMTP.clone(max_line_length=998))
    message.add_attachment(photo(), "image", "jpeg", filename="photo.jpg")
    return message.as_bytes()
