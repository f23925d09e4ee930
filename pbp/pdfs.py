"""Removing from a PDF what says who made it, and where."""

import logging
import re
from io import BytesIO

PDF = "application/pdf"
_ABOUT_ITS_MAKER = ("/Metadata", "/PieceInfo")
_MAY_HAVE_METADATA = re.compile(rb"/(?:Info|Author|Metadata|ObjStm|Annots?|DCTDecode)\b")
_JPEG_TAGS = (0xE1, 0xEB, 0xED, 0xFE)
"""The markers of Exif and XMP, C2PA, IPTC and a comment."""
_START_OF_JPEG = b"\xff\xd8\xff"
_START_OF_SCAN = 0xDA


def without_metadata(content: bytes) -> bytes | None:
    """The same pages, with no author or camera tags. None if it may have some and is unreadable."""
    from pypdf import PdfWriter  # slow to load, and few posts have a PDF
    from pypdf.generic import DictionaryObject, StreamObject

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns of each flaw that it repairs
    try:
        pdf = PdfWriter(clone_from=BytesIO(content))
        pdf.metadata = None
        for each in pdf._objects:
            if isinstance(each, DictionaryObject):
                signed = ("/T",) if "/Rect" in each and each.get("/Subtype") != "/Widget" else ()
                for key in (*_ABOUT_ITS_MAKER, *signed):  # a comment's /T is its author
                    each.pop(key, None)
            if isinstance(each, StreamObject) and each.get("/Type") == "/Metadata":
                each._data = b""
            elif isinstance(each, StreamObject) and each._data.startswith(_START_OF_JPEG):
                each._data = _bare_jpeg(each._data)
        pdf.compress_identical_objects()
        pdf.write(clean := BytesIO())
    except Exception:  # a damaged file can raise almost anything
        return None if _MAY_HAVE_METADATA.search(content) else content
    return clean.getvalue()


def _bare_jpeg(jpeg: bytes) -> bytes:
    """Remove a JPEG's tags without touching its pixels, whose size and rotation the PDF sets."""
    kept, at = [jpeg[:2]], 2
    while (marker := jpeg[at + 1]) != _START_OF_SCAN:
        end = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        kept += [] if marker in _JPEG_TAGS else [jpeg[at:end]]
        at = end
    return b"".join([*kept, jpeg[at:]])
