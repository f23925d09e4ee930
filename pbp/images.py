"""Making a picture fit to pass on: upright, small enough to mail, and with no camera tags.

The tags can say where a player lives.
"""

import re
from io import BytesIO
from math import ceil, sqrt
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

LIGHT = 1_000_000
"""A picture of up to this many bytes is never shrunk."""
PHOTO_PIXELS = 3_000_000
DRAWING_PIXELS = 8_000_000
"""The pixels to which a heavy drawing is shrunk. A drawn map has finer lettering than a photo."""

_TYPES = {
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/heic": re.compile(rb"....ftyp(?:hei[cxms]|hev[cx]|mif1)", re.DOTALL),
    "application/pdf": re.compile(rb"%PDF-"),
}
_STRIP = 64  # rows
_PHOTOS = ("JPEG", "MPO", "HEIF")
_HARMLESS = {
    *("adobe", "adobe_transform", "aspect", "background", "chromaticity", "dpi", "duration"),
    *("gamma", "icc_profile", "interlace", "jfif", "jfif_density", "jfif_unit", "jfif_version"),
    *("loop", "progression", "progressive", "srgb", "transparency", "version", "timestamp"),
}
"""The metadata that is kept, since it says how to draw the picture."""
_TAG_BLOCKS = re.compile(rb"Exif\0|EXIF|eXIf|xmpmeta|Photoshop 3")


def picture_type(content: bytes) -> str | None:
    """The content type of a file that a post may carry, going by its first bytes."""
    return next((kind for kind, magic in _TYPES.items() if magic.match(content)), None)


def without_tags(content: bytes, *, shrink: bool = False) -> bytes | None:
    """The picture, upright and with no tags. None if it may have tags and cannot be read.

    A HEIC comes back as a JPEG, and so may a heavy picture that is to `shrink`.
    """
    from PIL import Image  # slow to load, and most posts have no picture

    formats = ["JPEG", "PNG", "GIF", "WEBP"]
    if is_heic := picture_type(content) == "image/heic":
        from pillow_heif import register_heif_opener

        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        formats = ["HEIF"]
    try:
        with Image.open(BytesIO(content), formats=formats) as image:
            return _cleaned(image, content, shrink=shrink and len(content) > LIGHT)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError):
        return None if is_heic or _TAG_BLOCKS.search(content) else content


def _cleaned(image: "Image", content: bytes, *, shrink: bool) -> bytes:
    from PIL import ImageOps

    is_photo = image.format in _PHOTOS
    kind = "JPEG" if is_photo else image.format
    if not is_photo and getattr(image, "is_animated", False):
        return content if _is_bare(image, content) else _saved(image, kind, save_all=True)
    pixels = PHOTO_PIXELS if is_photo else DRAWING_PIXELS
    sized = image
    if shrink:
        sized = _smaller(_heic_draft(image, content) if image.format == "HEIF" else image, pixels)
    forms = [content] if image.format != "HEIF" and _is_bare(image, content) else []
    if shrink or not forms:
        ImageOps.exif_transpose(sized, in_place=True)
        forms.append(_saved(sized, kind, quality=80 if shrink else 90))
    if shrink and not is_photo and min(map(len, forms)) > LIGHT and _is_opaque(sized):
        forms.append(_saved(sized, "JPEG", quality=85))
    return min(forms, key=len)


def _is_bare(image: "Image", content: bytes) -> bool:
    if _TAG_BLOCKS.search(content):
        return False
    image.load()  # a PNG's text may come after its pixels
    return image.info.keys() <= _HARMLESS


def _is_opaque(image: "Image") -> bool:
    if image.mode == "RGBA":
        return image.getchannel("A").getextrema() == (255, 255)
    return image.mode in ("L", "RGB") and not image.has_transparency_data


def _smaller(image: "Image", pixels: int) -> "Image":
    scale = min(sqrt(pixels / (image.width * image.height)), 1)
    size = max(int(image.width * scale), 1), max(int(image.height * scale), 1)
    image.draft(None, size)  # a JPEG is decoded straight to a half or a quarter of its size
    if image.width * image.height < 1.5 * pixels:
        return image
    smooth = image.convert("RGBA") if image.mode in ("1", "P") else image
    return smooth.resize(size, reducing_gap=1.0 if image.format in _PHOTOS else None)


def _heic_draft(image: "Image", content: bytes) -> "Image":
    """Load a HEIC at a half or a third of its size, as Pillow's `draft` does for a JPEG.

    It is copied a strip at a time, since a whole copy of a phone's photo takes 50 to 200 MB.
    """
    from PIL import Image
    from pillow_heif import open_heif

    heic = open_heif(content, remove_stride=False)
    decoded = memoryview(heic.data)
    mode, stride, (width, height) = heic.mode, heic.stride, heic.size
    factor = max(int(sqrt(width * height / PHOTO_PIXELS)), 1)
    draft = Image.new(mode, (ceil(width / factor), ceil(height / factor)))
    for top in range(0, height, rows := _STRIP * factor):
        size = width, min(rows, height - top)
        strip = Image.frombytes(mode, size, decoded[top * stride :], "raw", mode, stride)
        draft.paste(strip.reduce(factor), (0, top // factor))
    draft.info = image.info
    return draft


def _saved(image: "Image", kind: str | None, **options: Any) -> bytes:
    if kind == "JPEG" and image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    image.info = {name: image.info[name] for name in image.info.keys() & _HARMLESS}
    profile = image.info.get("icc_profile")
    image.save(saved := BytesIO(), kind, icc_profile=profile, comment=b"", **options)
    return saved.getvalue()
