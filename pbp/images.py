"""Removing a camera's tags from a picture. They can say where a player lives."""

import re
from io import BytesIO
from typing import Any

_HARMLESS = {
    *("adobe", "adobe_transform", "aspect", "background", "chromaticity", "dpi", "duration"),
    *("gamma", "icc_profile", "interlace", "jfif", "jfif_density", "jfif_unit", "jfif_version"),
    *("loop", "progression", "progressive", "srgb", "transparency", "version", "timestamp"),
}
"""What a picture may say about how to draw it."""
_TAG_BLOCKS = re.compile(rb"Exif\0|EXIF|eXIf|xmpmeta|Photoshop 3")


def without_tags(content: bytes) -> bytes | None:
    """The picture, upright and with no tags. None if it has tags and cannot be read."""
    from PIL import Image, ImageOps  # slow to load, and most posts have no picture

    try:
        with Image.open(BytesIO(content), formats=["JPEG", "PNG", "GIF", "WEBP"]) as image:
            image.load()  # a PNG's text may come after its pixels
            if image.info.keys() <= _HARMLESS and not _TAG_BLOCKS.search(content):
                return content
            kind = "JPEG" if image.format == "MPO" else image.format
            moves = kind != "JPEG" and getattr(image, "is_animated", False)
            upright = image if moves else ImageOps.exif_transpose(image)
            upright.info = {name: image.info[name] for name in image.info.keys() & _HARMLESS}
            options: dict[str, Any] = {"quality": 90, "save_all": moves, "comment": b""}
            upright.save(
                clean := BytesIO(), kind, icc_profile=image.info.get("icc_profile"), **options
            )
            return clean.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None if _TAG_BLOCKS.search(content) else content
