"""Getting at the text of a mail that its author signed with PGP or S/MIME.

Neither kind of signature is checked, since we have no key of the author's.
"""

import re

from pbp.refusal import Refusal

ENCRYPTED = "This mail is encrypted. Turn that off for the game and send it again."

_PGP_HEAD = re.compile(r"(?m)^-----BEGIN PGP SIGNED MESSAGE----- *\n(?:\w+: .*\n)*\s*")
_PGP_TAIL = re.compile(
    r"(?m)^-----BEGIN PGP (SIGNATURE|PUBLIC KEY BLOCK)-----(?:[^-]|-(?!----))*+-----END PGP \1-----"
)


def without_pgp_armour(text: str) -> str:
    if "-----BEGIN PGP " not in text:
        return text
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise Refusal(ENCRYPTED)
    head = _PGP_HEAD.search(text)
    if head and (tail := _PGP_TAIL.search(text, head.end())):
        signed = re.sub(r"(?m)^- ", "", text[head.end() : tail.start()])  # escaped dashes
        text = text[: head.start()] + signed + text[tail.end() :]
    return _PGP_TAIL.sub("", text)


def inside_smime(content: bytes) -> bytes:
    """The MIME part that is wrapped in an opaque S/MIME signature."""
    from asn1crypto.cms import ContentInfo  # slow to load, and seldom needed

    try:
        return bytes(ContentInfo.load(content)["content"]["encap_content_info"]["content"])
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Refusal(ENCRYPTED) from None
